import re

from support import PROJECT


def test_the_examples_print_what_their_comments_say(capsys):
    page = (PROJECT / "docs" / "python.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(code, {})
    promised = re.findall(r"^print\(.*  # (.*)$", code, re.MULTILINE)
    assert len(promised) == 2 and capsys.readouterr().out.splitlines() == promised
