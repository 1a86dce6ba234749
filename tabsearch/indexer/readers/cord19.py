"""An article of CORD-19, whose `ref_entries` hold its tables as HTML."""

from typing import Any

from tabsearch.indexer.readers.captions import label_of
from tabsearch.indexer.readers.display import collapse
from tabsearch.indexer.readers.jsonl import main_table
from tabsearch.table import Context, Table


def is_article(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("ref_entries"), dict)


def read_article(article: dict[str, Any]) -> list[Table]:
    metadata, paper = article.get("metadata") or {}, str(article.get("paper_id", ""))
    mentions = {
        span.get("ref_id"): (paragraph.get("section") or "", span.get("text") or "")
        for paragraph in reversed(article.get("body_text") or [])
        for span in paragraph.get("ref_spans") or []
    }
    tables = []
    for key, entry in article["ref_entries"].items():
        table = main_table(entry.get("html") or "")
        if table is None:
            continue
        section, mention = map(collapse, mentions.get(key, ("", "")))
        table.caption = collapse(entry.get("text") or "") or table.caption
        table.context = Context(
            title=collapse(metadata.get("title") or ""),
            section=section,
            label=label_of(table.caption) or label_of(mention.lstrip("([")),
            pmcid=collapse(paper) if paper.startswith("PMC") else "",
        )
        tables.append(table)
    return tables
