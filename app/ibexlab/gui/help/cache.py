"""The size of the cache, and making it smaller."""

from __future__ import annotations

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from ibexlab.base.cache_report import CacheReport, tidy_cache
from ibexlab.base.errors import IbexLabError, InputError
from ibexlab.base.options import options_of, words_for
from ibexlab.base.presentation import Message
from ibexlab.gui.help.dialog import HelpDialog
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.state import State, as_sentence
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.widgets.basics import button, column, label, placeholder, row
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.option_form import OptionForm

_USUAL_DAYS = 30


def _tidy(values: dict[str, Any], _: Context) -> CacheReport | IbexLabError:
    try:
        return tidy_cache(**values)
    except IbexLabError as error:  # for the dialog, which may cover the window's own notice
        return error


class CacheDialog(HelpDialog):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent, "Cache", letters=76, lines=32)
        self._workbench = workbench
        options = options_of(tidy_cache)
        self.form = OptionForm([options["prune"]])
        self.form.boxes["prune"].setPlaceholderText(str(_USUAL_DAYS))
        self.prune = button("Remove those", self._prune, tip=options["prune"].help)
        self.clear = button("Remove all", self._clear, tip=options["clear"].help)
        for each in self.prune, self.clear:
            each.setAutoDefault(False)
        self.view, self.fault = ResultView(workbench), Notice()
        self.view.hide()
        self._measuring = placeholder("Measuring the cache…")
        self._in_use = label(role="muted", wrap=True)
        controls = row((self.form, 1), self.prune, self.clear)
        self.lay_out(
            column((self._measuring, 1), (self.view, 1), self.fault, self._in_use, controls)
        )

        self._size = LatestAnswer(self, workbench.report)
        self._size.ask(tidy_cache, self._show)
        workbench.echo(partial(plain_command, "cache"))
        workbench.changed.connect(self._draw)
        self._draw(workbench.state)

    def _draw(self, state: State) -> None:
        user = next((each.subject for each in state.ongoing.values()), "")
        self._in_use.setText(f"{as_sentence(user)} is using the cache.")
        self._in_use.setVisible(bool(user))
        for each in self.prune, self.clear:
            each.setEnabled(state.at_rest)

    def _prune(self) -> None:
        try:
            self._remove({"prune": _USUAL_DAYS} | self.form.values())
        except InputError as error:
            self._show(error)

    def _clear(self) -> None:
        self._remove({"clear": True})

    def _remove(self, values: dict[str, Any]) -> None:
        self._size.forget()
        self._workbench.echo(partial(plain_command, "cache", *words_for(values, tidy_cache)))
        self._workbench.forget_builds()
        job = Job("Clearing the cache", partial(_tidy, values), Needs.FREE_TARGET)
        self._workbench.submit(job, self._show)

    def _show(self, report: CacheReport | IbexLabError) -> None:
        if not isValid(self):  # it may have been closed meanwhile
            return
        if isinstance(report, IbexLabError):
            self.fault.show_message(Message.of_error(report))
        else:
            self.fault.hide()
            self.view.show_content(ResultContent.of(report))
            self._measuring.hide()
            self.view.show()
