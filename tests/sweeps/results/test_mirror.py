"""A result folder in a bucket. The store is obstore's own in memory, so no S3 client is ever made here."""

import fcntl
import json
import shlex
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest
from obstore.exceptions import GenericError
from obstore.store import MemoryStore

import analysis
from analysis.results.buckets import claim, client, local_copy, mirror
from analysis.results.buckets.client import Bucket, Stored
from analysis.results.buckets.local_copy import LocalCopy
from analysis.results.folder import ResultFolder
from analysis.results.index import with_cell
from analysis.results.outputs import write_text
from analysis.results.store import Store
from analysis.results.user_files import users_files_of
from pandemic import InputError
from pandemic.agents.learned.weights import shipped_weights
from pandemic.schema.addresses import parse_address
from sweeps.compare.match_cost import CostMatching
from sweeps.config.plan import plan
from tests.patience import PATIENCE

OUT = "s3://bucket/my run"
NEVER = 10 * PATIENCE
DENIED = "Server returned non-2xx status code: 403 Forbidden"
AWAY = "error sending request, signed with hush"


class Server:
    """`before` and `after` are called around each write with its key. `before` may stand for an outage."""

    def __init__(self):
        self.store, self.is_away = MemoryStore(), False
        self.before = self.after = lambda key: None

    def __getattr__(self, request):
        def call(key, *arguments, **options):
            if self.is_away:
                raise GenericError(AWAY)
            is_write = request in ("put", "delete") and ".claim" not in key
            if is_write:
                self.before(key)
            answer = getattr(self.store, request)(key, *arguments, **options)
            if is_write:
                self.after(key)
            return answer

        return call

    def files(self):
        keys = [found["path"] for found in self.store.list().collect() if ".claim" not in found["path"]]
        return {key: bytes(self.store.get(key).bytes()) for key in keys}

    def games(self, dataset="games"):
        """As plain pandas reads the objects."""
        folder = Path(mkdtemp(dir="."))
        for key, content in self.files().items():
            if key.startswith(f"my run/{dataset}/"):
                (folder / Path(key).name).write_bytes(content)
        return pd.read_parquet(folder) if any(folder.iterdir()) else pd.DataFrame(columns=["cell", "seed"])

    def seeds(self, dataset="games"):
        return sorted(self.games(dataset)["seed"])


@pytest.fixture(autouse=True)
def server(monkeypatch, machine):
    """Nothing is uploaded or renewed by the clock, unless a test shortens the times."""
    server = Server()
    monkeypatch.setattr(Bucket, "_connect", lambda *_: server)
    monkeypatch.setattr(client, "BUSY_SECONDS", 0)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made up")
    monkeypatch.setenv("AWS_CONFIG_FILE", "no such file")
    monkeypatch.setattr(claim, "RENEW_SECONDS", NEVER)
    machine("first")
    return server


@pytest.fixture
def machine(monkeypatch, tmp_path):
    return lambda name: monkeypatch.setenv("PANDEMIC_COPIES", str(tmp_path / name))


@pytest.fixture
def short_claims(monkeypatch):
    """For runs that start after the call. Those before it then look dead."""

    def shorten(lapse=0.0):
        monkeypatch.setattr(claim, "RENEW_SECONDS", 0.02)
        monkeypatch.setattr(claim, "LAPSE_SECONDS", lapse)
        monkeypatch.setattr(mirror, "UPLOAD_SECONDS", 0.02)

    return shorten


def opened():
    return Store(ResultFolder.to_write(OUT))


def add(store, seeds, cell="a", setting=None, **columns):
    match = SimpleNamespace(
        id=cell, setups_id=None, setting_id=setting or cell, parameters=dict, versions=dict, labels=()
    )
    store.register([match])
    store.add(
        with_cell(
            pa.table({"seed": list(seeds), **{key: [v] * len(seeds) for key, v in columns.items()}}), cell
        )
    )
    store.flush()


def upload(store):
    store._uploads._upload_changes()


def kill(store):
    store._uploads._stopped.set()
    with suppress(InterruptedError):
        store.close()


def test_after_every_single_upload_a_reader_finds_whole_games_and_no_file_that_has_changed(server):
    seen, counts = {}, []

    def read(_):
        files, games = server.files(), server.games()
        assert seen.items() <= files.items()
        seen.update({key: content for key, content in files.items() if key.endswith(".parquet")})
        assert not games.duplicated(["cell", "seed"]).any()
        assert set(games["cell"]) <= set(json.loads(files.get("my run/cells.json", "{}")).get("cells", ()))
        assert "b" not in set(games["cell"]) or games["new"].sum() == 2
        counts.append(len(games))

    server.after = read
    with opened() as store:
        add(store, [0, 1])
        add(store, [2])
        upload(store)
        add(store, [3])
        add(store, [4, 5], "b", new=1)
    with opened() as store:
        add(store, [6], "c", newer="x")
    assert list(dict.fromkeys(counts)) == [0, 3, 6, 7]
    assert analysis.load(OUT, columns=list(games := server.games())).equals(games)


def test_superseded_games_reach_their_new_place_before_they_leave_the_old(server):
    with opened() as store:
        add(store, [0, 1], "old", "setting")
    known = []
    server.after = lambda _: known.append({*server.seeds(), *server.seeds("superseded")})
    with opened() as store:
        add(store, [2], "new", "setting")
    assert (server.seeds(), server.seeds("superseded")) == ([2], [0, 1])
    assert known and all({0, 1} <= seeds for seeds in known)


def test_a_damaged_part_is_moved_in_the_bucket_but_a_wiped_copy_deletes_nothing(server):
    with opened() as store:
        add(store, [0])
        upload(store)
        add(store, [1])
    server.store.put("my run/games/part-000002.parquet", b"cut")
    with opened() as store:
        assert store.missing("a", range(2)) == [range(1, 2)]
        shutil.rmtree(store.folder.path / "games")
    assert server.seeds() == [0]
    assert [content for key, content in server.files().items() if "/damaged/" in key] == [b"cut"]


def test_the_same_machine_goes_on_at_once_and_uploads_what_was_left(server):
    add(store := opened(), [0])
    upload(store)
    add(store, [1])
    kill(store)
    assert server.seeds() == [0] and ResultFolder.to_read(OUT).is_live()
    opened().close()
    assert server.seeds() == [0, 1] and not ResultFolder.to_read(OUT).is_live()


def test_a_live_run_refuses_a_second_on_any_machine(machine, short_claims):
    short_claims(lapse=NEVER)
    with opened():
        with pytest.raises(InputError, match=f"another run is writing to {OUT};"):
            opened()
        machine("second")
        with pytest.raises(InputError, match=f"another run, on .*, is writing to {OUT};"):
            opened()
    opened().close()


@pytest.mark.parametrize("content", [b'{"held": tr', b"[" * 100_000], ids=["cut short", "nested too deeply"])
def test_a_damaged_claim_keeps_no_run_out(server, content):
    server.store.put("my run/.claim", content)
    with opened() as store:
        add(store, [0])
    assert server.seeds() == [0]


def test_a_claims_age_is_by_the_stores_clock(machine, monkeypatch):
    kill(opened())
    machine("second")
    waited = []
    clock = SimpleNamespace(monotonic=lambda: 10**10 + sum(waited), sleep=waited.append)
    monkeypatch.setattr(claim, "time", clock)
    monkeypatch.setattr(claim, "RENEW_SECONDS", 5)
    opened().close()
    assert 3 * 5 <= sum(waited) <= 61


@pytest.mark.parametrize("moment", ["between uploads", "as its request leaves"])
def test_a_run_that_was_taken_over_overwrites_nothing_and_keeps_its_games(
    server, machine, short_claims, pandemic, moment
):
    theirs = {}

    def take_over(_=None):
        server.before = lambda _: None
        machine("second")
        short_claims()
        with opened() as second:
            add(second, [1, 2])
        theirs.update(server.files())

    add(first := opened(), [0])
    upload(first)
    add(first, [1, 7])
    if moment == "between uploads":
        take_over()
    else:
        server.before = take_over
    with pytest.raises(InputError, match=f"took over {OUT}") as lost:
        first.close()
    assert server.files() == theirs and server.seeds() == [0, 1, 2]
    assert pandemic(*shlex.split(str(lost.value).splitlines()[-1])[1:])[0] == 0
    assert server.seeds() == [0, 1, 2, 7]


def test_a_stale_copy_follows_the_bucket_and_keeps_what_it_had_not_uploaded(
    server, machine, short_claims, capsys
):
    add(first := opened(), [0])
    upload(first)
    add(first, [7])
    kill(first)
    machine("second")
    short_claims()
    with opened() as second:
        add(second, [1])
    machine("first")
    with opened() as first:
        add(first, [2])
    assert server.seeds() == [0, 1, 2]
    advice = next(line for line in capsys.readouterr().err.splitlines() if "pandemic merge" in line)
    assert list(analysis.load(shlex.split(advice)[2])["seed"]) == [0, 7]


def test_a_restored_disk_overwrites_nothing_that_was_uploaded_since(server, machine, tmp_path):
    add(store := opened(), [0])
    shutil.copytree(tmp_path / "first", tmp_path / "restored")
    add(store, [1])
    store.close()
    machine("restored")
    opened().close()
    assert server.seeds() == [0, 1]


def test_a_folder_of_other_files_is_left_alone(server):
    server.store.put("my run/video.bin", b"not ours")
    with pytest.raises(InputError, match="has other files"):
        opened()
    assert len(server.store.list().collect()) == 1 and not list(ResultFolder.to_write(OUT).glob("*"))


def test_a_deleted_folder_does_not_come_back(server):
    with opened() as store:
        add(store, [0])
    assert len(analysis.load(OUT)) == 1
    server.store = MemoryStore()
    with pytest.raises(InputError, match=f"{OUT}: there is no result folder"):
        analysis.load(OUT)
    with opened() as store:
        add(store, [1])
    assert server.seeds() == list(analysis.load(OUT)["seed"]) == [1]


def test_an_upload_whose_answer_is_lost_is_made_good(server):
    def lose(key):
        if key not in lost:
            lost.add(key)
            raise GenericError(AWAY)

    server.after, lost = lose, set()
    with opened() as store:
        add(store, [0, 1])
        for _ in range(6):
            with suppress(InputError):
                upload(store)
    assert len(lost) == 5 and server.seeds() == [0, 1]


def test_an_outage_stops_no_write_and_the_run_waits_for_its_end(
    server, short_claims, eventually, monkeypatch
):
    said = []
    monkeypatch.setattr(mirror, "say", said.append)
    short_claims()
    store = opened()
    server.is_away = True
    add(store, [0])
    eventually(lambda: any(f"{OUT}: the store does not answer" in line for line in said))
    add(store, [1])
    (closing := threading.Thread(target=store.close)).start()
    eventually(lambda: any("Waiting until" in line for line in said))
    assert closing.is_alive() and server.seeds() == []
    server.is_away = False
    closing.join(PATIENCE)
    assert server.seeds() == [0, 1] and said[-1] == f"All is uploaded to {OUT}."
    assert "hush" not in "".join(said)


def test_a_claim_of_this_format_is_honoured_and_a_later_format_is_refused(server):
    sample = {"format": 1, "held": True, "host": "head", "run": "r0", "round": 3, "renewals": 9}
    server.store.put("my run/.claim", json.dumps(sample).encode())
    assert ResultFolder.to_read(OUT).is_live()
    server.store.put("my run/.claim", json.dumps(sample | {"format": 2}).encode())
    with pytest.raises(InputError, match="has format 2"):
        opened()


def test_commands_take_an_address_and_show_it(server, machine, pandemic, tmp_path):
    server.store.put("other things/large.bin", b"not ours")
    server.store.put("my run/decisions", b"")  # as a console marks a folder
    sweep = "sweep", "single", "agent=random", "games=3", "executor=serial", f"out={OUT}"
    expected = {
        sweep: f"Games:  {OUT}/games",
        (*sweep, "dry_run=true"): f"3 games stored in {OUT}",
        ("status", OUT): "Finished: 3/3",
        ("list", "runs", "s3://bucket"): f"{OUT}\n",
        ("report", OUT, "rows=agent", "name=mine"): f"Table:  {OUT}/tables/mine.csv",
        ("export", OUT): f"{OUT}/games.csv: 3 games",
        ("replay", OUT, "seed=1", "out=s3://bucket/one.html"): "s3://bucket/one.html: ",
        ("merge", OUT, "out=s3://bucket/all"): "s3://bucket/all: 3 games",
    }
    for number, (words, line) in enumerate(expected.items()):
        machine(f"machine {number}")
        status, printed, errors = pandemic(*words)
        assert status == 0 and line in printed and str(tmp_path) not in printed + errors
    assert {"my run/games.csv", "my run/report.html", "my run/tables/mine.tex", "one.html"} <= {
        *server.files()
    }
    assert not list(tmp_path.rglob("large.bin"))
    assert analysis.summarize(Path("s3://bucket/all"))["games"].item() == len([*analysis.replays(OUT)]) == 3
    assert plan("single", [f"out={OUT}"]).reproduce(plan("single").matches[0], 0).endswith("run/rerun'")


def test_a_new_machine_keeps_the_cost_that_was_matched(server, machine, pandemic, monkeypatch):
    probed = iter([3, 4])  # As timings differ between machines.
    monkeypatch.setattr(CostMatching, "_find_value", lambda *_: next(probed))
    words = "compare", "rules=uct", "agent=random,heuristic_uct", "match_cost=agent.N", "executor=serial"
    for games in (2, 3):
        machine(f"machine {games}")
        status, printed, errors = pandemic(*words, f"games={games}", f"out={OUT}")
        assert status == 0 and "matched=3" in printed, errors
    assert server.seeds() == [0, 0, 1, 1, 2, 2]


def test_an_agent_a_team_and_weights_in_a_bucket_are_the_same_cell_as_on_a_disk(server):
    files = {"agent.yaml": b"name: champion\nbudget: 7\n", "weights.npz": shipped_weights().content}
    files["team.yaml"] = b"team: [hpa, random]\n"
    for name, content in files.items():
        Path(name).write_bytes(content)
        server.store.put(f"my run/{name}", content)
    ids = [
        plan("single", [f"agent={place}/agent.yaml", f"agent.heuristic={place}/weights.npz"]).matches[0].id
        for place in (OUT, ".")
    ]
    assert ids[0] == ids[1]
    assert plan(f"{OUT}/team.yaml").points == plan("team.yaml").points
    with pytest.raises(InputError, match=f"{OUT}/none.yaml: there is no such file"):
        plan("single", [f"agent={OUT}/none.yaml"])


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("sweep {}", "wrong.yaml"),
        ("tune {}", "wrong.yaml"),
        ("advise {}", "wrong.yaml"),
        ("sweep single agent={}", "wrong.yaml"),
        ("sweep single agent.heuristic=f_b+{}", "wrong.npz"),
    ],
)
def test_an_error_in_a_file_in_a_bucket_names_its_address(pandemic, server, words, name):
    server.store.put(f"my run/{name}", b"gamez: 3\n")
    status, _, errors = pandemic(*(word.format(f"{OUT}/{name}") for word in words.split()))
    assert (status, f"{OUT}/{name}" in errors, "reading" in errors) == (2, True, False), errors


@pytest.mark.parametrize(
    ("key", "config", "source"),
    [
        ("agent.heuristic", "name: heuristic_uct\nheuristic: {}:f", "def f(state): return 0.5"),
        ("agent.class", "name: {}:f", "class f:\n    def choose(self, state, rng): ..."),
    ],
)
def test_the_code_of_a_tuned_agent_in_a_bucket_is_named_by_its_address(server, key, config, source):
    kept = "sources/0123abcd/mine.py"
    server.store.put("my run/cells.json", b"{}")
    server.store.put(f"my run/{kept}", source.encode())
    server.store.put("my run/agent.yaml", config.format(f"/elsewhere/{kept}").encode())
    (match,) = plan("single", [f"agent={OUT}/agent.yaml"]).matches
    assert match.parameters()[key] == f"{OUT}/{kept}:f"


def test_weights_in_a_bucket_are_stored_and_listed_under_their_address(server):
    server.store.put("my run/weights.npz", content := shipped_weights().content)
    heuristic = f"f_b+{OUT}/weights.npz"
    (match,) = plan("single", [f"agent.heuristic={heuristic}"]).matches
    files = users_files_of(match.agents[0], Path("out"))
    assert match.parameters()["agent.heuristic"] == heuristic
    assert (list(files.originals.values()), list(files.contents.values())) == (
        [f"{OUT}/weights.npz"],
        [content],
    )


@pytest.mark.parametrize(
    "command",
    [
        "sweep single out=",
        "train quick out=",
        "status ",
        "sweep single agent=",
        "sweep ",
        "tune ",
        "train ",
        "sweep single setups=",
    ],
)
@pytest.mark.parametrize(
    "address",
    ["s3://me:very/hush@b/x.yaml", "s3://b/x?Signature=hush.yaml", "https://me:hush@host/x.yaml"],
)
def test_a_secret_in_an_address_is_refused_and_not_repeated(pandemic, server, command, address):
    status, printed, errors = pandemic(*f"{command}{address}".split())
    assert (status, "hush" in printed + errors, server.files(), list(Path().iterdir())) == (2, False, {}, [])


def test_what_is_missing_is_named(pandemic, monkeypatch):
    def error(address=OUT):
        status, _, errors = pandemic("sweep", "single", "agent=random", f"out={address}")
        assert status == 2 and "hush" not in errors
        return errors

    assert "name a folder in the bucket" in error("s3://bucket/")
    assert "go in AWS_ENDPOINT_URL" in error("s3://localhost:9000/bucket")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "keys")
    monkeypatch.setenv("AWS_PROFILE", "lab")
    assert "there are no credentials" in error()
    Path("keys").write_text("hush")
    assert "keys cannot be read" in error()
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://me:hush@localhost")
    assert "AWS_ENDPOINT_URL must be" in error()
    monkeypatch.setitem(sys.modules, "obstore", None)
    assert "pip install '.[s3]'" in error()


def failing(text):
    def fail(_):
        raise GenericError(text)

    return fail


def test_a_refusal_that_lasts_stops_the_games(server, short_claims, monkeypatch, eventually):
    short_claims()
    monkeypatch.setattr(mirror, "REFUSED_SECONDS", 0.05)
    server.before = failing(DENIED)
    with pytest.raises(InputError, match="their right to write") as ended, opened() as store:
        add(store, [0])
        eventually(store.flush_if_due)
    assert f"are safe in {store.folder.path}." in str(ended.value)
    server.before = lambda _: None
    opened().close()
    assert server.seeds() == [0]


def test_an_outage_that_outlasts_the_games_ends_the_run(server, short_claims, monkeypatch, pandemic):
    short_claims()
    monkeypatch.setattr(mirror, "AWAY_SECONDS", 0.05)
    server.before = failing(AWAY)
    status, _, errors = pandemic(
        "sweep", "single", "agent=random", "games=2", "executor=serial", f"out={OUT}"
    )
    assert status == 2 and f"error: {OUT}: the store does not answer" in errors
    assert pandemic(*shlex.split(errors.splitlines()[-1])[1:])[0] == 0 and len(analysis.load("my run")) == 2


def test_the_file_of_failed_games_is_uploaded_again_when_it_changes(server):
    with opened() as store:
        add(store, [0])
        store.failures.add({"cell": "a", "seed": 1, "error": "Bug", "command": None})
        store.flush()
        upload(store)
        assert list(server.games().set_index("seed")["outcome"].dropna().index) == [1]
        add(store, [1])
    assert server.seeds() == [0, 1] and server.games()["outcome"].isna().all()


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("my run/games.csv", ("export", OUT)),
        ("my run/tables/mine.tex", ("report", OUT, "rows=agent", "name=mine")),
        ("my run/summary.csv", ("sweep", "single", "agent=random", "executor=serial", f"out={OUT}")),
        ("index.html", ("replay", OUT, "out=s3://bucket/index.html")),
    ],
)
def test_only_our_own_objects_are_replaced(server, machine, pandemic, key, words):
    pandemic("sweep", "single", "agent=random", "games=2", "executor=serial", f"out={OUT}")
    for name in ("second", "third"):
        machine(name)
        assert pandemic(*words)[0] == 0
    server.store.put(key, b"mine")
    before = server.files()
    status, _, errors = pandemic(*words)
    assert status == 2 and f"s3://bucket/{key} would be replaced" in errors and server.files() == before


def test_what_a_reader_writes_during_a_run_stays_ours(server, pandemic):
    pandemic("sweep", "single", "agent=random", "games=2", "executor=serial", f"out={OUT}")
    pandemic("export", OUT)
    pandemic("sweep", "single", "agent=random", "games=3", "executor=serial", f"out={OUT}")
    with opened() as store:
        assert pandemic("export", OUT)[0] == 0
        write_text(store.folder / "comparison.csv", "pair")
    assert pandemic("export", OUT)[0] == 0


def test_merge_takes_the_tables_of_a_bucket_and_advise_its_position(server, pandemic):
    pandemic("sweep", "single", "agent=random", "games=2", "executor=serial", f"out={OUT}")
    server.store.put("my run/tables/mine.tex", b"mine")
    assert pandemic("merge", OUT, "out=all")[0] == 0
    assert Path("all/merged/my run/tables/mine.tex").read_text() == "mine"
    advice = pandemic("replay", OUT, "turn=2", f"out={OUT}/turn 2.yaml")[1].splitlines()[-1]
    assert pandemic(*shlex.split(advice)[1:], "agent.budget=100")[0] == 0


def test_a_tag_that_is_listed_without_its_quotes_is_the_same_tag(tmp_path):
    def download(key, file, size):
        downloads.append(key)
        return Stored(key, f'"{tag}"', 0, 0)

    copy, downloads = LocalCopy(SimpleNamespace(download=download), tmp_path / "copy", ""), []
    for tag in ("0x8D1", "0x8D1", "0x8D2"):
        copy.download({"cells.json": Stored("cells.json", tag, 0, 0)})
    assert len(downloads) == 2


@pytest.mark.parametrize("role", ["is not asked for", "is missing"])
def test_without_keys_a_public_bucket_is_read_unsigned(server, monkeypatch, role):
    def connect(self, _):
        if not self._settings.get("skip_signature"):
            raise GenericError("Error performing PUT latest/api/token: error sending request")
        return server

    with opened() as store:
        add(store, [0])
    monkeypatch.setattr(Bucket, "_connect", connect)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "no such file")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", str(role == "is not asked for"))
    assert len(analysis.load(OUT)) == 1


def test_a_profile_gives_the_store_and_its_region(monkeypatch):
    for name in ("ENDPOINT_URL_S3", "ENDPOINT_URL", "ENDPOINT", "REGION", "DEFAULT_REGION"):
        monkeypatch.delenv(f"AWS_{name}", raising=False)
    Path("config").write_text("[profile lab]\nregion = lab-1\nendpoint_url = http://127.0.0.1:9000/\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", "config")
    monkeypatch.setenv("AWS_PROFILE", "lab")
    settings = Bucket(parse_address(OUT))._settings
    assert (settings["region"], settings["endpoint"]) == ("lab-1", "http://127.0.0.1:9000")


def test_a_reader_does_not_wait_for_ever_for_one_that_is_stuck(monkeypatch, tmp_path):
    opened().close()
    ResultFolder.to_read(OUT)
    monkeypatch.setattr(local_copy, "STALLED_SECONDS", 0.05)
    with next(tmp_path.glob("first/reading/*/.lock")).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(InputError, match="is stuck in its download"):
            ResultFolder.to_read(OUT)


@pytest.mark.parametrize("change", [{"round": "3"}, {"held": [], "run": 5}])
def test_a_claim_or_a_copys_record_of_the_wrong_types_stops_no_run(server, change):
    with opened() as store:
        add(store, [0])
    holder = json.loads(bytes(server.store.get("my run/.claim").bytes()))
    server.store.put("my run/.claim", json.dumps(holder | change).encode())
    (store.folder.path.parent / ".record.json").write_text(
        '{"format": 1, "id": "", "files": {"cells.json": 5}}'
    )
    with opened() as store:
        add(store, [1])
    assert server.seeds() == [0, 1]
