"""What routes take."""

from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from app.api.guard import too_large
from app.services.context import Context
from tickcone import limits
from tickcone.errors import BadInput


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Ctx = Annotated[Context, Depends(_context)]


async def uploaded_file(request: Request) -> bytes:
    """The raw body under any content type, or the multipart field `file`."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return await request.body()
    async with request.form(max_files=1, max_fields=10) as form:
        if (file := form.get("file")) is None:
            raise BadInput("The form has no field named `file`. Send the file under that name.")
        if others := [name for name in form if name != "file"]:
            raise BadInput(
                f"The form's field {others[0][:40]!r} would be ignored. Options go in the address."
            )
        if not isinstance(file, UploadFile):
            return file.encode()
        if (file.size or 0) > limits.UPLOAD_BYTES:
            raise too_large(limits.UPLOAD_BYTES)
        return await file.read()


def file_body(media_type: str, example: str) -> dict[str, Any]:
    """Documents `uploaded_file`, for a route's `openapi_extra`."""
    field = {"type": "string", "format": "binary"}
    form = {"type": "object", "properties": {"file": field}, "required": ["file"]}
    content = {
        media_type: {"schema": {"type": "string"}, "example": example},
        "multipart/form-data": {"schema": form},
    }
    return {"requestBody": {"required": True, "content": content}}
