"""A job's question, such as for a password. The answer goes to the job, and nowhere else."""

from __future__ import annotations

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from ibexlab.base.progress import Question
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import button, column, label, line_edit, row


class QuestionDialog(QDialog):
    def __init__(self, parent: QWidget, workbench: Workbench, question: Question) -> None:
        super().__init__(parent)
        self._workbench = workbench
        self.question = question
        self.setWindowTitle("Log in" if question.secret else "Confirm")
        self.setMinimumWidth(560)
        self.secret = line_edit(question.text, "Used once, and not stored")
        self.secret.setEchoMode(QLineEdit.EchoMode.Password)
        self.agree = button("Log in" if question.secret else "Yes", self.accept, "primary")
        self.decline = button("Cancel", self.reject)
        text, buttons = label(question.text, wrap=True), row(None, self.decline, self.agree)
        self.setLayout(column(text, self.secret, buttons, spacing=12, margins=(16, 16)))
        self.secret.setVisible(question.secret)
        # A stray Enter must not trust a host.
        (self.agree if question.secret else self.decline).setDefault(True)
        (self.secret if question.secret else self.decline).setFocus()
        self.finished.connect(self._answer)
        workbench.jobs.withdrawn.connect(self._follow)

    def _follow(self, withdrawn: Question) -> None:
        if withdrawn is self.question:
            self.reject()

    def _answer(self, accepted: int) -> None:
        self._workbench.jobs.withdrawn.disconnect(self._follow)
        answer = self.secret.text() if self.question.secret else "yes"
        self.secret.setText("")
        self._workbench.jobs.answer(self.question, answer if accepted else None)
        self.deleteLater()
