"""A content digest depends on content alone."""

import pytest

from optreport.files import content_digest


def digest(path, content):
    path.write_bytes(content)
    return content_digest(path)


@pytest.mark.parametrize("start", [0, 2**20 - 2, 2**20 - 1, 2**20])
def test_line_ends_count_in_a_binary_file_alone(tmp_path, start):
    file, text = tmp_path / "a", b"x" * start + b"\n\n1\n"
    assert digest(file, text) == digest(file, text.replace(b"\n", b"\r\n"))
    assert digest(file, text + b"\0") != digest(file, text.replace(b"\n", b"\r\n") + b"\0")


def test_a_quick_edit_of_the_same_size_is_seen(tmp_path):
    assert len({digest(tmp_path / "a", b"%03d" % number) for number in range(200)}) == 200


def test_a_folder_counts_by_its_names_and_may_link_to_itself(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "a").write_text("1")
    before = content_digest(tmp_path)
    (tmp_path / "a").rename(tmp_path / "b")
    assert content_digest(tmp_path) != before
