import pytest

from pandemic import InputError
from pandemic.schema.yamlfile import read_yaml

TEXT = "city: São Paulo\nvalues: [010, no, 1:30, ~]\nbase: &base {a: 1, b: 2}\nmore: {<<: *base, b: 3}\n"
MEANT = {
    "city": "São Paulo",
    "values": ["010", "no", "1:30", None],
    "base": {"a": "1", "b": "2"},
    "more": {"a": "1", "b": "3"},
}
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_means_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "f.yml").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert read_yaml(tmp_path / "f.yml") == MEANT


def test_a_no_break_space_is_a_space_except_in_a_string(tmp_path):
    text = "a:_é\nb:\n__- x_y  # it's\n__- 'x_y'\n__- \"_\"\nc:_|\n__x_y\n"
    (tmp_path / "f.yaml").write_text(text.replace("_", "\xa0"), "utf-8")
    assert read_yaml(tmp_path / "f.yaml") == {"a": "é", "b": ["x y", "x\xa0y", "\xa0"], "c": "x\xa0y\n"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a:\n\tb: 1\n", "line 2: a tab"),
        (b"```yaml\na: 1\n```\n", "line 1: remove the ``` lines"),
        (b"a: 1\nb: 2\na: 3\n", "line 3: duplicate key 'a'"),
        (b"a: [1, 2\nb: 3\n", "line 2"),
        (b"a: 1\n---\nb: 2\n", "line 2: a second document"),
        (b"a: !!python/name:os.getcwd x\n", "tags"),
        (b"a: &a [*a]\n", "no anchor"),
        (b"a: 1\nb: S\xe3o Paulo\n", "line 2: the text is not UTF-8"),
        (b"a: \x00\n", "control characters"),
        pytest.param(b"[" * 30 + b"]" * 30, "nested more than 20", id="nesting"),
        pytest.param(BOMB.encode(), "more than 50,000 values", id="aliases"),
        pytest.param(b"#" * 300_000, "larger than the limit", id="size"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "f.yaml").write_bytes(content)
    with pytest.raises(InputError, match=rf"f\.yaml.*{cause}"):
        read_yaml(tmp_path / "f.yaml")
