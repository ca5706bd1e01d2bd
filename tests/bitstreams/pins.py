"""What a board's constraint files say about each port."""

import re

PATTERNS = {
    ".xdc": r"PACKAGE_PIN (?P<pin>\w+) (?P<settings>.*)\} \[get_ports \{?(?P<port>\S+?)\}?\]$",
    ".lpf": r'LOCATE COMP "(?P<port>\S+)" SITE "(?P<pin>\w+)";\nIOBUF PORT "\1" (?P<settings>.*);',
}


def pins_of(board):
    return {
        found["port"]: found
        for file in board.files(*PATTERNS)
        for found in re.finditer(PATTERNS[file.suffix], file.read_text(), re.MULTILINE)
    }
