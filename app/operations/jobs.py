"""Following and cancelling slow work."""

from app.operations.declaration import Kind, Operation

OPERATIONS = [
    Operation(
        "list_jobs",
        "GET /jobs",
        "List jobs, newest first",
        service="app.services.jobs.queue:list_jobs",
        request="app.schemas.jobs:JobQuery",
        report="app.schemas.jobs:Jobs",
        errors=(413,),
        command="jobs",
        cacheable=False,
    ),
    Operation(
        "get_job",
        "GET /jobs/{id}",
        "Show a job, or wait for it",
        service="app.services.jobs.queue:get_job",
        report="app.schemas.jobs:Job",
        kind=Kind.PLAIN,
        errors=(404,),
        command="jobs",
    ),
    Operation(
        "cancel_job",
        "DELETE /jobs/{id}",
        "Cancel a job",
        service="app.services.jobs.queue:cancel",
        report="app.schemas.jobs:Job",
        kind=Kind.PLAIN,
        errors=(404, 409, 413),
        command="cancel",
    ),
    Operation(
        "get_activity",
        "GET /activity",
        "See whether data has changed, and which jobs are under way",
        service="app.services.jobs.activity:activity",
        request="app.schemas.activity:ActivityQuery",
        report="app.schemas.activity:Activity",
        kind=Kind.PLAIN,
        command="activity",
    ),
]
