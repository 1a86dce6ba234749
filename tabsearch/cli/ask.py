"""`tabsearch ask`."""

from typing import Annotated

import typer

from tabsearch.cli.options import AsJson, IndexFolder
from tabsearch.cli.terminal import console, plain, print_json, say


def ask(
    words: Annotated[list[str], typer.Argument(metavar="QUESTION")],
    where: Annotated[
        list[str] | None, typer.Option(help="A condition that the tables must meet. Repeatable.")
    ] = None,
    k: Annotated[int, typer.Option("-k", help="How many tables to retrieve.")] = 5,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the prompt, and send nothing.")
    ] = False,
    as_json: AsJson = False,
    folder: IndexFolder = None,
) -> None:
    """Have an LLM answer from the indexed tables, citing cells."""
    from tabsearch import Index
    from tabsearch.search.llm import ask as asking
    from tabsearch.search.llm.connection import connect
    from tabsearch.search.llm.endpoint import EndpointChat
    from tabsearch.search.llm.settings import LlmSettings

    question, settings = " ".join(words), LlmSettings.load()
    chat = EndpointChat(settings) if dry_run and not settings.model else connect(settings)
    with Index(folder) as index:
        if dry_run:
            prompt, _ = asking.prepare(index, question, chat, k, where or ())
            say(f"About {chat.prompt_tokens(prompt):,} tokens. Nothing was sent.", "dim")
            if as_json:
                print_json({"messages": prompt.messages()})
            else:
                _print(f"{prompt.instructions}\n\n{prompt.text}")
            return
        answer = asking.ask(index, question, chat, k, where or ())
    if as_json:
        print_json(answer)
    else:
        _print(answer.text)
        for table in answer.citations:
            _print(f"\n[{table.label}] {table.caption or 'Untitled'}", "bold")
            _print(f"{table.id}  {table.source}", "dim")
            for cell in table.cells:
                _print(f"  R{cell.row}C{cell.col}  {cell}", "yellow")
    if answer.is_cut_off:
        say("The answer was cut off. Raise TABSEARCH_LLM_REPLY_TOKENS.", "yellow")
    if answer.invented:
        say(f"The answer cites what the LLM was not given: {', '.join(answer.invented)}", "yellow")
    if not answer.citations:
        say("The answer cites no table, so nothing in the index supports it.", "yellow")


def _print(text: str, style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)
