"""Training and inspecting models."""

from app.operations.declaration import Kind, Operation

OPERATIONS = [
    Operation(
        "train_model",
        "POST /models",
        "Train now",
        service="app.services.forecasting.training:request_training",
        request="app.schemas.models:TrainRequest",
        report="app.schemas.models:Trained",
        kind=Kind.JOB,
        errors=(404, 413),
        command="train",
        argument="tickers",
    ),
    Operation(
        "list_models",
        "GET /models",
        "List models, newest first",
        service="app.services.forecasting.model_reports:list_models",
        request="app.schemas.common:WatchlistQuery",
        report="app.schemas.models:Models",
        errors=(404, 413),
        command="models",
    ),
    Operation(
        "get_model",
        "GET /models/{id}",
        "Show a model's training data, loss curves and validation scores",
        service="app.services.forecasting.model_reports:describe_model",
        request="app.schemas.common:WatchlistQuery",
        report="app.schemas.models:Model",
        errors=(404, 409, 413),
        command="models",
    ),
    Operation(
        "get_validation",
        "GET /models/{id}/validation",
        "Show actual against predicted prices, on days that the model had not seen",
        service="app.services.forecasting.model_reports:validation_series",
        request="app.schemas.models:ValidationQuery",
        report="app.schemas.models:ValidationSeries",
        errors=(404, 409),
        command="validation",
    ),
]
