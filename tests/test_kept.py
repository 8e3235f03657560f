import numpy as np

from tickcone import kept


def test_a_table_is_made_once_and_again_if_its_file_is_damaged(tmp_path, monkeypatch):
    made = []

    def make(size):
        made.append(size)
        return {"numbers": np.arange(size)}

    def numbers(size):
        return kept.kept(make, size, uses=["numpy"])["numbers"].tolist()

    monkeypatch.setattr(kept, "folders", [tmp_path])
    assert [numbers(2), numbers(2), numbers(3)] == [[0, 1], [0, 1], [0, 1, 2]]
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:-30])
    assert [numbers(2), numbers(2)] == [[0, 1]] * 2
    assert made == [2, 3, 2]
    monkeypatch.setattr(kept, "folders", [file / "no folder"])
    assert numbers(1) == [0]
