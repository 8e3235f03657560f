"""The service: a database, an API, a worker and a command line on top of `tickcone`."""
