"""A file travels as the whole body of a request."""

from fastapi import HTTPException, Request

FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


def refuse_forms(request: Request) -> None:
    """A form's boundary lines would otherwise be read as rows of the table."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not a form that holds it.")
