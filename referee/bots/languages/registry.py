"""Every language."""

from referee.bots.languages.cpp import CPP
from referee.bots.languages.java import JAVA
from referee.bots.languages.javascript import JAVASCRIPT
from referee.bots.languages.python import PYTHON
from referee.bots.languages.rust import RUST

LANGUAGES = (PYTHON, JAVASCRIPT, CPP, RUST, JAVA)
SUFFIXES = tuple(suffix for language in LANGUAGES for suffix in language.suffixes)
