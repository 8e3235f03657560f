"""The days on which companies report."""

from app.operations.declaration import Kind, Operation

OPERATIONS = [
    Operation(
        "get_reports",
        "GET /tickers/{sym}/reports",
        "List the days on which a company reports, past and coming",
        service="app.services.reports.editing:list_reports",
        request="app.schemas.common:PeriodQuery",
        report="app.schemas.reports:ReportDates",
        errors=(404,),
        command="reports",
    ),
    Operation(
        "import_reports",
        "POST /reports",
        "Import a file of report dates: ticker, date, timing",
        service="app.services.reports.editing:import_reports",
        request="app.schemas.report_changes:ReportImportOptions",
        report="app.schemas.report_changes:ReportImport",
        kind=Kind.PLAIN,
        errors=(413,),
        command="import-reports",
        upload="ticker,date,timing\nONE,2024-01-25,after_close\nTWO,2024-02-06,before_open\n",
    ),
    Operation(
        "refresh_reports",
        "POST /reports/refresh",
        "Fetch report dates now",
        service="app.services.reports.requests:request_reports",
        request="app.schemas.report_changes:ReportRefreshQuery",
        report="app.schemas.report_changes:ReportRefresh",
        kind=Kind.JOB,
        errors=(404, 413),
        command="refresh-reports",
        argument="tickers",
    ),
    Operation(
        "remove_reports",
        "DELETE /tickers/{sym}/reports",
        "Remove a ticker's report dates, all or those of a period",
        service="app.services.reports.editing:remove_reports",
        request="app.schemas.common:PeriodQuery",
        report="app.schemas.report_changes:RemovedReports",
        kind=Kind.PLAIN,
        errors=(404, 413),
        command="remove-reports",
    ),
]
