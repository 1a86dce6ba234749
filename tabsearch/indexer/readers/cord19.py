"""An article of CORD-19, whose `ref_entries` hold its tables as HTML."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from tabsearch.errors import UnreadableError
from tabsearch.indexer.readers.captions import label_of
from tabsearch.indexer.readers.display import collapse
from tabsearch.indexer.readers.jsonl import main_table
from tabsearch.table import Context, Table

_Text = Annotated[str, BeforeValidator(lambda value: value or "")]  # Any of them may be null.


class _Mention(BaseModel):
    ref_id: _Text = ""
    text: _Text = ""


class _Paragraph(BaseModel):
    section: _Text = ""
    ref_spans: list[_Mention] = []


class _Entry(BaseModel):
    text: _Text = ""
    html: _Text = ""


class _Metadata(BaseModel):
    title: _Text = ""


class _Article(BaseModel):
    paper_id: _Text = ""
    metadata: _Metadata = _Metadata()
    body_text: list[_Paragraph] = []
    ref_entries: dict[str, _Entry]


def read_article(record: dict[str, Any]) -> list[Table]:
    try:
        article = _Article.model_validate(record)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise UnreadableError(f"not a valid CORD-19 article: {field} has the wrong type") from None
    first_mentions = {
        mention.ref_id: (paragraph.section, mention.text)
        for paragraph in reversed(article.body_text)
        for mention in paragraph.ref_spans
    }
    tables = []
    for key, entry in article.ref_entries.items():
        if table := main_table(entry.html):
            section, mention = map(collapse, first_mentions.get(key, ("", "")))
            table.caption = collapse(entry.text) or table.caption
            table.context = Context(
                title=collapse(article.metadata.title),
                section=section,
                label=label_of(mention.lstrip("([")),
                pmcid=collapse(article.paper_id) if article.paper_id.startswith("PMC") else "",
            )
            tables.append(table)
    return tables
