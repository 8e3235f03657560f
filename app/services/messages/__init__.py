"""Messages wait in the database until each destination has them."""
