"""`load`, `save` and `savez` against NumPy's, and pickles of every dtype."""

import copy
import errno
import gzip
import io
import os
import pickle
import stat
import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partialmethod

import ml_dtypes
import numpy as np
import pytest
from helpers import run_program
from numpy.lib import format as npy

import tnp

DTYPES = [*map(np.dtype, "?bhilBHILefdFD"), np.dtype(ml_dtypes.bfloat16)]
VIEWS = {
    "dense": lambda a: a,
    "transposed": lambda a: a.T,
    "permuted": lambda a: a.transpose(1, 0, 2),
    "strided": lambda a: a[::-1, 1:, ::2],
    "rows": lambda a: a[:, ::2],
    "broadcast": lambda a: (tnp if isinstance(a, tnp.ndarray) else np).broadcast_to(a[0], a.shape),
    "scalar": lambda a: a[1, 1, 1, ...],
    "empty": lambda a: a[:, :0],
}

every_dtype = pytest.mark.parametrize("dtype", DTYPES, ids=str)
every_view = pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
both_archives = pytest.mark.parametrize("savez", ["savez", "savez_compressed"])


def noise(dtype, shape=(2, 3, 4)):
    """Seeded values of any bits."""
    dtype = np.dtype(dtype)
    bits = np.random.default_rng(0).integers(0, 256, (*shape, dtype.itemsize), "uint8")
    return (bits % 2 if dtype == np.bool else bits).view(dtype)[..., 0]


def check_bits(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert np.asarray(actual).tobytes() == expected.tobytes()


def written(write, *args, **kwargs):
    file = io.BytesIO()
    write(file, *args, **kwargs)
    return file.getvalue()


def with_header(text, elements=b""):
    return npy.magic(1, 0) + struct.pack("<H", len(text)) + text.encode() + elements


def claiming(shape):
    return with_header(str({"descr": "<f8", "fortran_order": False, "shape": shape}), bytes(64))


def zipped(member, method=zipfile.ZIP_STORED, **claims):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("a.npy", member)
        for name, value in claims.items():
            setattr(archive.getinfo("a.npy"), name, value)
    return file.getvalue()


def load_whole(file):
    content = tnp.load(file, allow_pickle=True)
    return dict(content) if isinstance(content, tnp.NpzFile) else content


class Pipe(io.RawIOBase):
    """A file that cannot seek, and moves few bytes at a time."""

    def __init__(self, content=b""):
        self.content = io.BytesIO(content)

    def read(self, size):
        return self.content.read(min(size, 1000))

    def writable(self):
        return True

    def write(self, data):
        return self.content.write(data[:1000])


@pytest.fixture(params=["path", "file", "pipe", "member"])
def load_bytes(request, tmp_path):
    """Loads the bytes of a .npy file, from each kind of source."""

    def load(content):
        if request.param == "path":
            (tmp_path / "a.npy").write_bytes(content)
            return load_whole(tmp_path / "a.npy")
        if request.param == "member":
            return load_whole(io.BytesIO(zipped(content, zipfile.ZIP_DEFLATED)))["a"]
        return load_whole((Pipe if request.param == "pipe" else io.BytesIO)(content))

    return load


@every_dtype
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_loads_what_numpy_writes(dtype, version):
    for view in VIEWS.values():
        a = view(noise(dtype))
        for stored in a, a.byteswap().view(dtype.newbyteorder()):
            check_bits(tnp.load(io.BytesIO(written(npy.write_array, stored, version))), a)


@every_dtype
def test_saves_the_bytes_that_numpy_does(dtype):
    a = noise(dtype)
    for view in VIEWS.values():
        assert written(tnp.save, view(tnp.array(a))) == written(np.save, view(a))


@every_view
def test_views_of_several_megabytes(view, load_bytes):
    a = view(noise("complex128", (3, 211, 307)))
    content = written(tnp.save, a)
    assert content == written(np.save, a)
    check_bits(load_bytes(content), a)


@both_archives
@pytest.mark.parametrize(("writer", "reader"), [(np, tnp), (tnp, np), (tnp, tnp)])
def test_archives(savez, writer, reader, tmp_path):
    named = {f"{d}/{name}": view(noise(d)) for d in DTYPES[:-1] for name, view in VIEWS.items()}
    named |= {"größe": noise("int32", (700, 900))[:, ::-1], "": noise("int8"), "x.npy": noise("?")}
    getattr(writer, savez)(tmp_path / "a", [1, 2], 3.0, **named)
    named |= {"arr_0": np.array([1, 2]), "arr_1": np.array(3.0)}
    with reader.load(tmp_path / "a.npz") as archive:
        assert archive.files == list(archive) == list(named)
        for name, a in named.items():
            check_bits(archive[name], a)


@both_archives
def test_bfloat16_and_nothing_in_an_archive(savez):
    a = noise(ml_dtypes.bfloat16)
    check_bits(tnp.load(io.BytesIO(written(getattr(tnp, savez), a=a)))["a"], a)
    empty = written(getattr(tnp, savez))
    assert tnp.load(io.BytesIO(empty)).files == np.load(io.BytesIO(empty)).files == []


def test_only_savez_compressed_compresses():
    a = np.zeros(10**6)
    small = written(tnp.savez_compressed, a=a)
    assert len(small) * 500 < a.nbytes < len(written(tnp.savez, a=a))
    check_bits(tnp.load(io.BytesIO(small))["a"], a)


def test_an_archive_is_a_mapping_that_reads_on_demand(tmp_path):
    np.savez(tmp_path / "a.npz", a=np.arange(3), objects=np.array([None]))
    before = os.listdir("/proc/self/fd")
    with tnp.load(tmp_path / "a.npz") as archive:
        a = archive["a.npy"]
        assert (len(archive), "objects" in archive, archive.get("b")) == (2, True, None)
        with pytest.raises(ValueError, match=r"'objects'.*pickled"):
            archive["objects"]
        with pytest.raises(KeyError):
            archive["b"]
    assert os.listdir("/proc/self/fd") == before
    check_bits(a, np.arange(3))
    with pytest.raises(ValueError, match="closed"):
        archive["a"]


@pytest.mark.parametrize("as_path", [True, False])
def test_threads_share_an_archive(as_path, tmp_path):
    arrays = {str(i): noise("int64", (20_000 + i,)) for i in range(16)}
    np.savez_compressed(tmp_path / "a.npz", **arrays)
    with open(tmp_path / "a.npz", "rb") as file, ThreadPoolExecutor(4) as pool:
        archive = tnp.load(file.name if as_path else file)
        for actual, expected in zip(pool.map(archive.get, arrays), arrays.values(), strict=True):
            check_bits(actual, expected)


@pytest.mark.parametrize("open_file", [open, gzip.open])
def test_arrays_follow_each_other_in_one_file(open_file, tmp_path):
    arrays = [noise("int8"), noise("float64", (400, 400)).T, noise("bool", (0,))]
    with open_file(tmp_path / "all", "wb") as file:
        for a in arrays:
            tnp.save(file, a)
    with open_file(tmp_path / "all", "rb") as file:
        for a in arrays:
            check_bits(tnp.load(file), a)
        with pytest.raises(EOFError, match="no data is left"):
            tnp.load(file)


@pytest.mark.parametrize("mode", ["r+b", "ab"])
@pytest.mark.parametrize("reader", [np, tnp])
def test_an_archive_behind_other_data(mode, reader, tmp_path):
    np.save(tmp_path / "a.npy", np.arange(50))
    with open(tmp_path / "a.npy", mode) as file:
        file.seek(0, os.SEEK_END)
        tnp.savez(file, b=np.ones(3))
    with open(tmp_path / "a.npy", "rb") as file:
        check_bits(reader.load(file), np.arange(50))
        check_bits(reader.load(file)["b"], np.ones(3))


@both_archives
@pytest.mark.parametrize("before", [b"", b"other data"])
@pytest.mark.parametrize(("mode", "buffering"), [("wb", -1), ("wb", 0), ("r+b", -1), ("a+b", -1)])
def test_an_archive_in_a_file_that_appends(savez, before, mode, buffering, tmp_path):
    """As after the shell's `>>`, where Python's `mode` does not show it."""
    path, a = tmp_path / "log", noise("int64", (3000,))
    path.write_bytes(before)
    with open(os.open(path, os.O_RDWR | os.O_APPEND), mode, buffering) as file:
        getattr(tnp, savez)(file, a=a, b=a[:1])
    assert path.read_bytes() == before + written(getattr(tnp, savez), a=a, b=a[:1])
    with open(path, "rb") as file:
        file.seek(len(before))
        check_bits(np.load(file)["a"], a)


@both_archives
def test_members_are_as_numpy_writes_them(savez):
    def members(library):
        content = written(getattr(library, savez), np.arange(3), größe=np.ones(2))
        fields = "filename date_time external_attr create_system compress_type flag_bits CRC"
        infos = zipfile.ZipFile(io.BytesIO(content)).infolist()
        return [[getattr(info, field) for field in fields.split()] for info in infos]

    assert members(tnp) == members(np)


def test_forked_children_share_an_archive(tmp_path):
    arrays = {str(i): noise("int64", (20_000 + i,)) for i in range(8)}
    np.savez_compressed(tmp_path / "a.npz", **arrays)
    printed = run_program(f"""
        import os
        archive = tnp.load("{tmp_path}/a.npz")
        def read():
            return [np.asarray(archive[name]).tobytes() for name in archive]
        expected = read()
        for _ in range(3):
            if os.fork() == 0:
                os._exit(any(read() != expected for _ in range(20)))
        print([os.wait()[1] for _ in range(3)])
    """)
    assert printed == "[0, 0, 0]\n"


@both_archives
def test_archives_and_files_that_cannot_seek(savez):
    a = noise("int64", (1000,))
    ours, theirs = Pipe(), Pipe()
    getattr(tnp, savez)(ours, a=a)
    with io.BufferedWriter(theirs) as buffered:
        getattr(np, savez)(buffered, a=a)
    check_bits(np.load(io.BytesIO(ours.content.getvalue()))["a"], a)
    check_bits(tnp.load(io.BytesIO(theirs.content.getvalue()))["a"], a)
    with pytest.raises(OSError, match="can seek"):
        tnp.load(Pipe(ours.content.getvalue()))


@pytest.mark.parametrize("spell", [str, os.fsencode, lambda path: path])
def test_paths_get_their_suffix(spell, tmp_path):
    for name in "a", "b.npy", "c.npz", os.fsdecode(b"\xff"):
        tnp.save(spell(tmp_path / name), 1)
        tnp.savez(spell(tmp_path / name), 1)
    expected = b"a.npy a.npz b.npy b.npy.npz c.npz c.npz.npy \xff.npy \xff.npz"
    assert sorted(os.listdir(bytes(tmp_path))) == expected.split()
    assert tnp.load(spell(tmp_path / os.fsdecode(b"\xff.npy"))) == 1


def test_other_spellings_of_a_header_and_of_true(load_bytes):
    header = '{ "shape":(2L, 2L),"fortran_order" : True,"descr":"|b1"}'
    check_bits(load_bytes(with_header(header, b"\0\2\0\xff")), np.array([[0, 0], [1, 1]], bool))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (claiming((9,)), "claims more than it holds"),
        (claiming((2**20, 2**30)), "claims more than it holds"),
        (npy.magic(2, 0) + b"\xff" * 8, "claims more than it holds"),
        (claiming((2**40, 2**40)), "overflows"),
        (claiming((2**64,)), "64 bits"),
        (claiming((-1,)), "negative"),
        (claiming((1,) * 33), "at most 32 axes"),
        (claiming((1.5,)), "malformed"),
        (with_header("{'descr': '<f8', 'shape': ()}"), "malformed"),
        (with_header("{'descr': '<f8"), "malformed"),
        (npy.magic(4, 0) + bytes(8), "version"),
        (b"1,2,3\n4,5,6\n", "not in NumPy's format"),
        (pickle.dumps(np.ones(2)), "pickled"),
        (written(np.save, np.array([{}])), "pickled"),
        (written(np.save, np.zeros(2, "i4,f8")), "structured"),
        (written(np.save, np.ones(2, np.longdouble)), "longdouble"),
        (written(np.save, np.array(["text"])), "no dtype '<U4'"),
        (written(np.save, np.zeros(2, "M8[s]")), "no dtype '<M8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_its_cause(content, cause, load_bytes):
    with pytest.raises(ValueError, match=f"^load: .*{cause}"):
        load_bytes(content)


@pytest.mark.parametrize("write", [np.save, np.savez, np.savez_compressed])
def test_a_file_cut_off_anywhere(write):
    content = written(write, np.arange(5))
    for size in range(2, len(content)):
        with pytest.raises(ValueError, match="cut off"):
            load_whole(io.BytesIO(content[:size]))


@both_archives
def test_a_damaged_archive_never_gives_wrong_values(savez):
    content = written(getattr(np, savez), np.arange(5))
    errors = []
    for position in range(len(content)):
        for bits in 0x01, 0x80, 0xFF:
            damaged = bytearray(content)
            damaged[position] ^= bits
            try:
                arrays = load_whole(io.BytesIO(damaged))
            except ValueError as error:
                errors.append(str(error))
            else:
                for a in arrays.values():
                    check_bits(a, np.arange(5))
    assert any("CRC" in error for error in errors)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("fields", [["file_size"], ["file_size", "compress_size"]])
def test_a_directory_that_backs_a_false_header(method, fields):
    content = zipped(claiming((2**50,)), method, **dict.fromkeys(fields, 2**54))
    with pytest.raises(ValueError, match="cut off"):
        load_whole(io.BytesIO(content))


def test_bad_arguments(tmp_path):
    for call, error, message in [
        (lambda: tnp.load(tmp_path / "a.npy"), FileNotFoundError, "a.npy"),
        (lambda: tnp.load(tmp_path), IsADirectoryError, "load"),
        (lambda: tnp.load(tmp_path / "a.npy", "r"), TypeError, "mmap_mode"),
        (lambda: tnp.load(io.StringIO("text")), TypeError, "binary file"),
        (lambda: tnp.save(3, 1), TypeError, "binary file"),
        (lambda: tnp.save(tmp_path / "no" / "a", 1), FileNotFoundError, "save"),
        (lambda: tnp.save(tmp_path / "a\0b", 1), ValueError, "null"),
        (lambda: tnp.savez(tmp_path / "a", **{"a\0b": 1}), ValueError, "null"),
        (lambda: tnp.savez(tmp_path / "a", 1, arr_0=2), ValueError, "arr_0"),
        (lambda: tnp.jit(lambda x: tnp.save(tmp_path / "a", x))(1.0), tnp.TracerError, "traced"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("use", [load_whole, lambda file: tnp.savez(file, np.ones(3))])
def test_the_errors_of_a_file_object_pass_through(use):
    class Failing:
        """Fails at one call, whichever method that is of."""

        def __init__(self, failing_call):
            self.file = io.BytesIO(written(np.savez, np.ones(3)))
            self.calls, self.failing_call = 0, failing_call

        def call(self, method, *args):
            self.calls += 1
            if self.calls == self.failing_call:
                raise ZeroDivisionError
            return getattr(self.file, method)(*args)

        read, write = partialmethod(call, "read"), partialmethod(call, "write")
        seek, tell = partialmethod(call, "seek"), partialmethod(call, "tell")

    use(sound := Failing(None))
    assert sound.calls > 0
    for call in range(1, sound.calls + 1):
        with pytest.raises(ZeroDivisionError):
            use(Failing(call))


def test_a_failed_save_leaves_the_old_file_whole(tmp_path):
    for name in "a.npy", "a.npz":
        (tmp_path / name).write_bytes(b"old")
    printed = run_program(f"""
        import resource
        x = tnp.asarray(np.random.default_rng(0).random(100_000))
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        for save in tnp.save, tnp.savez, tnp.savez_compressed:
            try:
                save({str(tmp_path / "a")!r}, x)
            except OSError as error:
                print(error.errno)
    """)
    assert printed.split() == [str(errno.EFBIG)] * 3
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        "a.npy": b"old",
        "a.npz": b"old",
    }


def test_a_save_follows_links_and_keeps_permissions(tmp_path):
    link, target = tmp_path / "link.npy", tmp_path / "target"
    link.symlink_to("target")
    (tmp_path / "usual").touch()
    tnp.save(link, 1)
    assert target.stat().st_mode == (tmp_path / "usual").stat().st_mode
    target.chmod(0o604)
    tnp.save(link, 2)
    assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode), np.load(target)) == (
        1,
        0o604,
        2,
    )
    (tmp_path / "loop.npy").symlink_to("loop.npy")
    with pytest.raises(OSError, match="symbolic links"):
        tnp.save(tmp_path / "loop", 1)


def acl(user):
    """Linux's form of `u::rw,u:USER:rw,g::-,m::rw,o::-`."""
    entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def access_to(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_mode, status.st_uid, status.st_gid, attributes


@pytest.mark.parametrize("save", [tnp.save, tnp.savez])
@pytest.mark.parametrize("own", [{}, {"system.posix_acl_access": acl(1234), "user.note": b"\0"}])
@pytest.mark.parametrize("inherited", [False, True])
def test_a_save_keeps_the_acl_and_other_attributes(save, own, inherited, tmp_path):
    save(tmp_path / "a", 1)
    (path,) = tmp_path.iterdir()
    path.chmod(0o640)
    for name, value in own.items():
        os.setxattr(path, name, value)
    if inherited:
        os.setxattr(tmp_path, "system.posix_acl_default", acl(4321))
    before, inode = access_to(path), path.stat().st_ino
    save(path, 2)
    assert access_to(path) == before
    assert path.stat().st_ino != inode, "the replacement is atomic"


@pytest.mark.parametrize("size", [1, 300_000])
def test_a_save_reaches_every_hard_link(size, tmp_path):
    path, link = tmp_path / "a.npy", tmp_path / "b.npy"
    np.save(path, np.arange(1000))
    link.hardlink_to(path)
    tnp.save(path, np.arange(size))
    assert path.read_bytes() == link.read_bytes() == written(np.save, np.arange(size))
    assert sorted(tmp_path.iterdir()) == [path, link]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs two users")
def test_a_save_leaves_another_users_file_theirs(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, 1)
    os.chown(path, 1234, 1234)
    os.setxattr(path, "system.posix_acl_access", acl(4321))
    tmp_path.chmod(0o777)
    before = access_to(path)
    run_program(f"""
        import os
        x = tnp.asarray(2)
        os.chdir("{tmp_path}")
        os.seteuid(4321)
        tnp.save("a", x)
    """)
    assert (access_to(path), np.load(path)) == (before, 2)


@pytest.mark.parametrize("call", ["tnp.load(path)", "tnp.save(path, np.arange(500_000))"])
@pytest.mark.parametrize("peer", ["", "os.open(path, os.O_RDWR)"], ids=["alone", "idle peer"])
def test_ctrl_c_ends_the_wait_at_a_named_pipe(call, peer, tmp_path):
    printed = run_program(f"""
        import os, signal, threading
        path = "{tmp_path}/pipe.npy"
        os.mkfifo(path)
        {peer}
        try:
            main = threading.main_thread().ident
            threading.Timer(0.2, signal.pthread_kill, [main, signal.SIGINT]).start()
            {call}
        except KeyboardInterrupt:
            print("heard")
    """)
    assert printed == "heard\n"


def test_two_threads_meet_at_a_named_pipe(tmp_path):
    # Either would wait for ever if the other kept the GIL.
    printed = run_program(f"""
        import os, threading
        path, a = {str(tmp_path / "pipe.npy")!r}, np.arange(500_000)
        os.mkfifo(path)
        threading.Thread(target=tnp.save, args=(path, a)).start()
        print(np.array_equal(tnp.load(path), a))
    """)
    assert printed == "True\n"
    assert (tmp_path / "pipe.npy").is_fifo()


def test_a_trace_can_load_and_save_known_values(tmp_path):
    a = noise("int32").T
    np.save(tmp_path / "a", a)

    @tnp.function
    def add(x):
        tnp.save(tmp_path / "b", tnp.load(tmp_path / "a.npy")[::-1] + 1)
        return x + tnp.load(tmp_path / "b.npy")

    check_bits(add(tnp.asarray(a)), a + a[::-1] + 1)


@every_dtype
@pytest.mark.parametrize("protocol", [None, 2, pickle.HIGHEST_PROTOCOL])
def test_pickles_and_deep_copies(dtype, protocol):
    a = noise(dtype)
    for view in VIEWS.values():
        x = view(tnp.array(a))
        clone = pickle.loads(pickle.dumps(x, protocol)) if protocol else copy.deepcopy(x)
        assert isinstance(clone, tnp.ndarray)
        check_bits(clone, view(a))
