import csv
import math
from pathlib import Path

ROOT = Path(__file__).parents[2]


def table(visitor):
    """Downloads the bodies."""
    for label in ["File|Menu", "Save as…", "Table"]:
        visitor.press(label)
    with visitor.page.expect_download() as download:
        visitor.press("Save")
    return list(csv.DictReader(download.value.path().read_text().splitlines()))


def test_the_download_is_small():
    assert sum(file.stat().st_size for file in (ROOT / "web" / "dist").rglob("*")) < 6e6


def test_every_shader_compiles(visit):
    shaders = {file.name: file.read_text() for file in (ROOT / "target" / "wgsl").iterdir()}
    compile_all = """async shaders => {
        const device = await (await navigator.gpu.requestAdapter()).requestDevice();
        const faults = [];
        for (const [name, code] of Object.entries(shaders)) {
            device.pushErrorScope('validation');
            const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
            await device.popErrorScope();
            faults.push(...messages.map(note => `${name}:${note.lineNum}: ${note.message}`));
        }
        return faults;
    }"""
    visitor = visit()
    visitor.page.route(
        "**/blank", lambda route: route.fulfill(body="<link rel=icon href=data:,>", content_type="text/html")
    )
    visitor.page.goto(visitor.site + "blank")
    assert len(shaders) > 100 and visitor.page.evaluate(compile_all, shaders) == []


def test_it_opens_on_a_moving_galaxy(visit):
    visitor = visit()
    visitor.open()
    visitor.find(r"[\d.]+ [kM]yr")


def test_the_small_checks_pass(visit):
    visitor = visit()
    visitor.page.goto(visitor.site + "?verify")
    visitor.page.wait_for_function("() => /passed|wrong|Reload to/.test(document.body.innerText)")
    assert "All checks passed" in visitor.page.inner_text("body")


def test_a_planet_orbits_and_survives_sharing_and_a_reload(visit):
    visitor, friend = visit(), visit()
    visitor.build_sun_and_earth()
    start = table(visitor)[1]
    visitor.press("Play")
    visitor.find(r"([5-9]\d|\d\d\d)(\.\d+)? d")
    visitor.press("Pause")
    earth = table(visitor)[1]
    radius = math.hypot(float(earth["x"]), float(earth["y"]))
    assert math.isclose(radius, -float(start["x"]), rel_tol=1e-3) and abs(float(earth["x"]) - float(start["x"])) > 0.1

    visitor.press("Share")
    visitor.find("The link is copied.*")
    link = visitor.page.evaluate("navigator.clipboard.readText()")
    friend.open(link[link.index("#") :])
    for label in ["Pause", "Reset"]:
        friend.press(label)
    assert table(friend)[1] == earth

    visitor.page.reload()
    for label in ["Restore", "Pause", "Reset"]:
        visitor.press(label)
    assert table(visitor)[1] == start


def test_a_link_names_a_scene_and_a_bad_one_is_refused(visit):
    visitor = visit()
    visitor.open("#scene=plummer&bodies=50&seed=3")
    visitor.find("50 bodies.*")
    visitor.open("#shared=AAAA")
    visitor.find("the link: it is cut off.*")
    visitor.find("Scenes and games")


def test_files_are_opened_and_pictures_downloaded(visit, tmp_path):
    (tmp_path / "pair.csv").write_text("mass,x,y,vx,vy\n1,0,0,0,0\n0,1,0,0,1\n")
    (tmp_path / "big.hdf5").write_bytes(b"\x89HDF\r\n\x1a\n")
    visitor = visit()
    visitor.open("#scene=figure-eight")
    for name, shown in [("pair.csv", "2 bodies.*"), ("big.hdf5", ".*cannot read or write HDF5.*")]:
        visitor.press("File")
        with visitor.page.expect_file_chooser() as chooser:
            visitor.press("Open…")
        chooser.value.set_files(tmp_path / name)
        visitor.find(shown)
    visitor.page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(['[[body]]'], 'one.toml'));
        document.querySelector('canvas').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }""")
    visitor.find("1 body.*")
    visitor.press("File")
    with visitor.page.expect_download() as download:
        visitor.press("Screenshot")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_the_benchmark_names_the_adapter(visit):
    visitor = visit()
    visitor.open("#scene=figure-eight")
    for label in ["File", "Benchmark…", "Run", "Copy the result"]:
        visitor.press(label)
    assert "swiftshader" in visitor.page.evaluate("navigator.clipboard.readText()").lower()


def test_a_phone_works_by_touch(visit):
    visitor = visit(phone=True)
    visitor.build_sun_and_earth()
    visitor.press("Info")
    visitor.find(".* au from Sun")
    visitor.press("Play")
    visitor.find(r"[\d.]+ d")
    for label in ["Scenes", "Reset", "Speed"]:
        left, top, right, bottom = visitor.find(label)["box"]
        assert left >= 0 and right <= 390 and bottom - top >= 40 - 25 * (label == "Speed")


def test_full_storage_and_a_lost_device_are_told(visit):
    visitor = visit()
    visitor.page.add_init_script("""
        IDBObjectStore.prototype.put = function () { this.transaction.abort(); };
        const request = GPUAdapter.prototype.requestDevice;
        GPUAdapter.prototype.requestDevice = async function (wish) {
            return (globalThis.device = await request.call(this, wish));
        };
    """)
    visitor.build_sun_and_earth()
    visitor.find(".*storage is full.*")
    visitor.press("Play")
    visitor.page.evaluate("device.destroy()")
    visitor.page.wait_for_selector("button")
    assert "lost" in visitor.page.inner_text("#message")
    visitor.complaints.clear()


def test_a_browser_without_webgpu_is_told_which_have_it(visit):
    visitor = visit()
    visitor.page.add_init_script("delete Navigator.prototype.gpu")
    visitor.open()
    visitor.page.wait_for_selector("text=has no WebGPU")
    assert "Chrome" in visitor.page.inner_text("#message")
