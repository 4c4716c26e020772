import hashlib
import os
import random
import stat
import tarfile
import tracemalloc
import unicodedata
import zipfile

import pytest

from referee.bots.intake import take_in
from referee.bots.samples import samples
from referee.model.errors import BadInputError
from referee.model.settings import ArchiveLimits
from tests.referee.bots.packing import folder, tarred, zipped

BOT = {"bot.py": "import croupier\n", "мои данные/йод.bin": b"\0\r\n\1"}
# Stored leagues know their versions by this, so it must be the same in every release.
HASH = "bbd199616ee07e8a4996502c309b940254cb06e39a561c63129c13d817b018f3"
CLUTTER = {
    ".git/HEAD": "ref",
    "__pycache__/bot.cpython-311.pyc": "x",
    ".DS_Store": "x",
    "._bot.py": "x",
    "Icon\r": "",
    "env/pyvenv.cfg": "home = /",
    "env/lib/six.py": "x",
    "target/CACHEDIR.TAG": "x",
    "croupier-data/spring/league.db": "x",
}
PACKERS = pytest.mark.parametrize("pack", [folder, zipped, tarred])


@pytest.fixture
def shelf(tmp_path):
    return tmp_path / "shelf"


def renamed(files, rename):
    return {rename(name): content for name, content in files.items()}


@PACKERS
@pytest.mark.parametrize(
    "files",
    [
        BOT,
        dict(reversed(BOT.items())),
        BOT | CLUTTER,
        renamed(BOT | CLUTTER, "My Bot/v2/{}".format) | {"__MACOSX/My Bot/._bot.py": "x"},
        renamed(BOT, "./{}".format),
        renamed(BOT, lambda name: "mine\\" + name.replace("/", "\\")),
        renamed(BOT, lambda name: unicodedata.normalize("NFD", name)),
        BOT | {"bot.py": "\ufeffimport croupier\r\n"},
        BOT | {"bot.py": "import croupier\r\n".encode("utf-16")},
    ],
    ids="plain reversed clutter wrapped dotted backslashes macos crlf utf-16".split(),  # noqa: SIM905
)
def test_the_same_bot_has_one_hash_however_it_is_sent(tmp_path, shelf, pack, files):
    code = take_in(pack(tmp_path / "sent", files), shelf)
    assert code.hash == HASH
    assert os.listdir(shelf) == [f"{HASH}.tar"]  # noqa: PTH208
    assert hashlib.sha256((shelf / f"{HASH}.tar").read_bytes()).hexdigest() == HASH
    with tarfile.open(shelf / f"{HASH}.tar") as tar:
        assert tar.extractfile("мои данные/йод.bin").read() == b"\0\r\n\1"


def test_a_changed_byte_changes_the_hash(tmp_path, shelf):
    assert take_in(folder(tmp_path / "b", BOT | {"bot.py": "import croupier"}), shelf).hash != HASH


@pytest.mark.parametrize(("name", "encoding"), [("бот", "cp866"), ("бот", "utf-8"), ("é", "cp437")])
def test_a_zip_that_does_not_declare_its_encoding_keeps_its_names(tmp_path, shelf, name, encoding):
    raw = name.encode(encoding)
    path = zipped(tmp_path / "b.zip", {"Q" * len(raw) + ".py": "pass"})
    path.write_bytes(path.read_bytes().replace(b"Q" * len(raw) + b".py", raw + b".py"))
    with tarfile.open(shelf / f"{take_in(path, shelf).hash}.tar") as tar:
        assert tar.getnames() == [f"{name}.py"]


def test_what_a_killed_intake_left_is_cleared_but_not_one_under_way(tmp_path, shelf):
    folder(shelf, {".old.part": "", ".new.part": ""})
    os.utime(shelf / ".old.part", (0, 0))
    take_in(folder(tmp_path / "b", BOT), shelf)
    assert [path.name for path in shelf.glob(".*")] == [".new.part"]


def test_a_shelf_inside_the_bot_is_left_out(tmp_path):
    bot = folder(tmp_path / "bot", BOT | {"data/league.db": "secret"})
    assert take_in(bot, bot / "data" / "shelf").hash == HASH


@PACKERS
def test_weights_are_streamed(tmp_path, shelf, pack):
    source = pack(tmp_path / "sent", BOT | {"weights": bytes(30 * 2**20)})
    tracemalloc.start()
    code = take_in(source, shelf)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (shelf / f"{code.hash}.tar").stat().st_size > 30 * 2**20 > 3 * peak


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../out.py", "leads out"),
        ("a\\..\\..\\out.py", "leads out"),
        ("/out.py", "leads out"),
        ("C:\\out.py", "leads out"),
        ("./bot.py", "twice"),
        ("bot.py/inner", "twice"),
        ("a\x1b[2J", "not readable"),
        ("a/" * 40 + "b", "32 levels"),
    ],
)
def test_a_bad_path_is_refused(tmp_path, shelf, pack, name, cause):
    with pytest.raises(BadInputError, match=cause):
        take_in(pack(tmp_path / "sent", BOT | {name: "x"}), shelf)
    assert not shelf.exists()


def test_links_and_special_files_are_refused(tmp_path, shelf):
    in_zip = zipfile.ZipInfo("link")
    in_zip.external_attr = stat.S_IFLNK << 16
    sources = [zipped(tmp_path / "b.zip", BOT | {in_zip: "bot.py"})]
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE):
        in_tar = tarfile.TarInfo("link")
        in_tar.type, in_tar.linkname = kind, "bot.py"
        sources.append(tarred(tmp_path / f"{kind[0]}.tgz", BOT | {in_tar: ""}))
    sources.append(folder(tmp_path / "b", BOT))
    (tmp_path / "b" / "link").symlink_to(tmp_path)
    for source in sources:
        with pytest.raises(BadInputError, match="'link' is a link"):
            take_in(source, shelf)


@PACKERS
def test_limits_are_exact_and_count_no_clutter(tmp_path, shelf, pack):
    source = pack(tmp_path / "sent", BOT | CLUTTER)
    assert take_in(source, shelf, ArchiveLimits(size=20, files=2)).hash == HASH
    with pytest.raises(BadInputError, match=r"limit of 19 bytes.*archive\.size"):
        take_in(source, shelf, ArchiveLimits(size=19))
    with pytest.raises(BadInputError, match=r"limit of 1 files.*archive\.files"):
        take_in(source, shelf, ArchiveLimits(files=1))


@pytest.mark.parametrize("keys", [{"comment": "1" * 10**6}, {f"k{n}": "v" for n in range(500)}])
def test_outsize_tar_headers_are_refused_unread(tmp_path, shelf, keys):
    info = tarfile.TarInfo("bot.py")
    info.pax_headers = keys
    with pytest.raises(BadInputError, match="too large to read"):
        take_in(tarred(tmp_path / "b.tgz", {info: ""}), shelf)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_damaged_archive_is_bad_input_or_does_no_harm(tmp_path, shelf, pack):
    path = pack(tmp_path / "sent.zip", BOT)
    whole, rng, refused = path.read_bytes(), random.Random(1), 0
    for _ in range(300):
        data = bytearray(whole[: rng.choice([len(whole), rng.randrange(1, len(whole))])])
        data[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(data)
        try:
            take_in(path, shelf)
        except BadInputError as error:
            refused += str(error).startswith(str(path))
    assert refused > 200
    assert not list(shelf.glob(".*"))


@pytest.mark.parametrize("line", ["import tactics", "from tactics import x", "import lib.search"])
def test_a_lone_file_that_imports_a_neighbour_is_told_to_name_the_folder(tmp_path, shelf, line):
    bot = folder(tmp_path / "b", {"mine.py": line, "tactics.py": "", "lib/search.py": ""})
    with pytest.raises(BadInputError, match=f"line 1 imports .*Name the folder instead: {bot}/"):
        take_in(bot / "mine.py", shelf)


def test_a_neighbour_named_like_a_standard_module_is_no_obstacle(tmp_path, shelf):
    bot = folder(tmp_path / "b", {"mine.py": "import random", "random.py": ""})
    assert take_in(bot / "mine.py", shelf).manifest.protocol == "grpc"


def test_every_sample_is_taken_in_and_offered_for_its_games(shelf):
    assert all(take_in(sample.path, shelf).manifest.about for sample in samples())
    assert {"random", "follow"} <= {sample.name for sample in samples("schweller")}
    assert "follow" not in {sample.name for sample in samples("commit")}
