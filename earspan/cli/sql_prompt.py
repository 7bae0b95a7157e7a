"""The prompt of `earspan sql`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from earspan.cli.sql_catalog import Catalog
from earspan.cli.sql_shell import Format, run_query
from earspan.cli.terminal import err, out, printable
from earspan.errors import EarspanError
from earspan.store.database import Connection

QUERIES_REMEMBERED = 1000
HELP = """\
End a query with a semicolon. Tab completes names, and the arrow keys recall earlier queries.

.tables [WORD]    List the tables, or those whose name or comment has the word
.macros [WORD]    The same for macros
.describe NAME    Explain a table and each of its columns, or a macro
.format FORMAT    Show results as table, csv or json
.quit             Leave; so does Ctrl-D. Ctrl-C stops a query, or drops the one being typed"""

# A semicolon ends a statement only outside quotes and comments, closed or not.
PIECE = re.compile(
    r"""\b[eE]'(?:\\.|[^'\\])*'?|'[^']*'?|"[^"]*"?|--[^\n]*|/\*.*?(?:\*/|\Z)"""
    r"""|(\$\w*\$).*?(?:\1|\Z)|.""",
    re.DOTALL,
)
COMMAND = re.compile(r"\s*(?:[.\\]|(?=(?:help|quit|exit|\?)[\s;]*$))([\w?]*)\s*(.*?)[\s;]*")


def split_statements(text: str) -> tuple[list[str], str]:
    """The finished statements, and the start of another if there is one."""
    finished, current, has_code = [], "", False
    for piece in (found[0] for found in PIECE.finditer(text)):
        if piece == ";":
            finished += [current] * has_code
            current, has_code = "", False
        else:
            current += piece
            is_comment = piece.startswith("--") or (piece[:2], piece[-2:]) == ("/*", "*/")
            has_code |= not (piece.isspace() or is_comment)
    return finished, current * has_code


class Prompt:
    def __init__(self, db: Connection, format: Format) -> None:
        self._db = db
        self._format = format
        self._catalog = Catalog(db)
        self._lines: list[str] = []
        self._matches: list[str] = []

    def run(self, history: Path) -> None:
        err.print("End a query with ; and leave with Ctrl-D. Type .tables to start, or .help.")
        with self._line_editing(history):
            while True:
                try:
                    self._take(input("     ... " if self._lines else "earspan> "))
                except EarspanError as error:
                    err.print(printable(str(error)), style="red")
                except UnicodeError:
                    self._lines = []
                    err.print("That was not valid text in the terminal's encoding.", style="red")
                except KeyboardInterrupt:
                    self._lines = []
                    err.print("\nStopped.")
                except EOFError:
                    return

    def _take(self, line: str) -> None:
        if not self._lines and (command := COMMAND.fullmatch(line)):
            _remember(line)
            return self._obey(command[1], command[2])
        text = "\n".join([*self._lines, line])
        statements, unfinished = split_statements(text)
        self._lines = [text] if unfinished else []
        if statements and not unfinished:
            _remember(text)
            for statement in statements:
                run_query(self._db, statement, self._format)
            if re.search(r"\b(create|drop|use)\b", text, re.IGNORECASE):
                self._catalog = Catalog(self._db)
        return None

    def _obey(self, command: str, argument: str) -> None:
        """The short names are those of psql."""
        match command, argument:
            case ("tables" | "dt", _) | ("describe" | "schema" | "d", ""):
                self._catalog.show_list(argument)
            case "macros" | "df", _:
                self._catalog.show_list(argument, macros=True)
            case "describe" | "schema" | "d", _:
                self._catalog.describe(argument)
            case "format" | "mode", "table" | "csv" | "json":
                self._format = Format(argument)
            case "format" | "mode", _:
                raise EarspanError("The formats are table, csv and json.")
            case "help" | "?", _:
                out.print(HELP)
            case "quit" | "exit" | "q", _:
                raise EOFError
            case _:
                raise EarspanError(f"There is no command .{command}. Type .help for a list.")

    def _complete(self, word: str, place: int) -> str | None:
        import readline

        if place == 0:
            line = readline.get_line_buffer()
            before = "\n".join([*self._lines, line[: readline.get_begidx()]])
            if before == ".":
                commands = re.findall(r"^\.(\w+)", HELP, re.MULTILINE)
                self._matches = [name for name in commands if name.startswith(word)]
            else:
                after = line[readline.get_endidx() :]
                self._matches = self._catalog.completions(before, word, after)
        return self._matches[place] if place < len(self._matches) else None

    @contextmanager
    def _line_editing(self, history: Path) -> Iterator[None]:
        import readline  # only here, since importing it may write to the terminal

        readline.set_auto_history(False)
        readline.set_history_length(QUERIES_REMEMBERED)
        readline.set_completer(self._complete)
        readline.set_completer_delims(" \t\n.,;:()[]<>=+-*/|'")
        is_libedit = "libedit" in (readline.__doc__ or "")
        readline.parse_and_bind("bind ^I rl_complete" if is_libedit else "tab: complete")
        with suppress(OSError):  # the first time
            readline.read_history_file(history)
        try:
            yield
        finally:
            with suppress(OSError):  # a read-only project
                readline.write_history_file(history)


def _remember(text: str) -> None:
    """As one line, so that one key recalls all of it."""
    import readline

    pieces = (found[0] for found in PIECE.finditer(text))
    kept = "".join(" " if p == "\n" else p for p in pieces if not p.startswith("--"))
    readline.add_history(kept.strip())
