"""A homeowner's first delivery, by clicks alone. Each screen is saved in .dev/screenshots."""

import io
import itertools
import os
import re
import shutil
import zipfile

import pytest
import yaml
from playwright.async_api import async_playwright, expect

from devstack import LOOPBACK, ROOT
from devstack.home_assistant import OWNER
from devstack.stack import running_home

pytestmark = pytest.mark.asyncio(loop_scope="session")

SCREENSHOTS = ROOT / ".dev/screenshots"
OFFLINE = [
    "--disable-background-networking",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}",
]


class Owner:
    def __init__(self, page):
        self.page = page
        self.dialog = page.locator("dialog-data-entry-flow")
        self._numbers = itertools.count(1)

    async def sees(self, text, name=None):
        await expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()
        if name:
            await self.page.wait_for_timeout(600)
            await self.page.screenshot(path=SCREENSHOTS / f"{next(self._numbers):02}-{name}.png")

    async def clicks(self, text):
        await self.page.get_by_text(text, exact=True).locator("visible=true").last.click()

    async def presses(self, name):
        await self.page.get_by_role("button", name=name).locator("visible=true").last.click()

    async def picks(self, picker, choice):
        await picker.click()
        await self.page.locator("ha-picker-combo-box").get_by_text(choice, exact=True).first.click()

    async def opens_the_menu(self, choice, name=None):
        await self.page.goto("/config/integrations/integration/h2auth")
        await self.presses("Configure")
        await self.sees(choice, name)
        await self.clicks(choice)

    async def logs_in(self):
        await self.page.goto("/config/integrations/dashboard")
        for field in ("username", "password"):
            await self.page.locator(f"input[name={field}]").fill(OWNER)
        await self.page.keyboard.press("Enter")

    async def adds_the_door(self):
        await self.presses("Add integration")
        await self.page.locator("dialog-add-integration input").fill("H2Auth")
        await self.clicks("H2Auth")
        await self.sees("Choose the door's microphone", "microphone")
        await self.clicks("A camera or doorbell in Home Assistant")
        await self.picks(self.dialog.locator("ha-entity-picker"), "Doorbell")
        await self.sees("Choose the camera", "camera")
        await self.presses("Submit")
        await self.sees("G.711 µ-law at 8 kHz", "usable")
        await self.presses("Submit")
        await self.sees("Two steps remain", "added")

    async def uses_the_blueprint(self):
        await self.page.get_by_role("link", name="blueprint").click()
        await self.sees("H2Auth: open the box", "blueprints")
        await self.clicks("H2Auth: open the box")
        await self.picks(self.page.locator("ha-device-picker"), "Front door")
        await self.picks(self.page.locator("ha-entity-picker").first, "Drop box")
        await self.sees("Lid sensor", "blueprint")
        await self.presses("Save")
        await self.page.wait_for_url(re.compile(r"/automation/edit/\d+"))

    async def expects_a_parcel(self):
        await self.opens_the_menu("Expect a delivery", "menu")
        await self.dialog.locator("input").first.fill("Coffee beans")
        await self.sees("The drone can open the box once", "delivery")
        await self.presses("Submit")
        await self.sees("The drone's ticket", "ticket")
        await expect(self.dialog.locator("ha-qr-code canvas")).to_be_visible()
        return await self.dialog.locator("textarea").input_value()


async def add_the_manuals_dashboard(client):
    example = re.search(
        r"```yaml\n(views:.*?)```", (ROOT / "docs/entities.md").read_text(), re.DOTALL
    )
    await client.command("lovelace/dashboards/create", url_path="drop-box", title="Drop box")
    await client.command(
        "lovelace/config/save", url_path="drop-box", config=yaml.safe_load(example[1])
    )


async def test_from_add_integration_to_a_parcel_in_a_closed_box(tmp_path):
    expect.set_options(timeout=30_000)
    async with running_home(tmp_path) as stack, async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or None, args=OFFLINE
        )
        page = await browser.new_page(
            base_url=stack.home.url, viewport={"width": 1200, "height": 900}
        )
        owner = Owner(page)
        shutil.rmtree(SCREENSHOTS, ignore_errors=True)
        try:
            await owner.logs_in()
            await owner.adds_the_door()
            await owner.uses_the_blueprint()
            await owner.opens_the_menu("Settings")
            await owner.dialog.locator("ha-selector-boolean ha-switch").last.click()
            await owner.sees("Keep the last recordings", "settings")
            await owner.presses("Submit")
            await owner.opens_the_menu("Hear and see drones")
            await owner.sees("Camera that must see the drone", "witnesses")
            ticket = await owner.expects_a_parcel()

            await add_the_manuals_dashboard(stack.home.client)
            await page.goto("/drop-box")
            await owner.sees("Coffee beans", "expecting")
            assert (await stack.fly(ticket, "genuine"))["released"]
            await owner.sees("the parcel is in the box, and the box is closed", "delivered")
            assert stack.box_moves == ["UNLOCKED", "LOCKED"]
            await expect(page.locator("hui-error-card, hui-warning")).to_have_count(0)

            await page.goto("/config/integrations/integration/h2auth")
            await owner.clicks("Front door")
            await owner.presses("Press")
            await owner.sees("Match score", "device")
            await owner.clicks("Notifications")
            await owner.sees("ms to the broker and back", "self-test")
            await owner.opens_the_menu("Test the box")
            await owner.sees("Keep hands clear", "box-test")
            await owner.presses("Open and close")
            await owner.sees("The box opened and closed", "box-tested")

            await page.goto("/logbook")
            await owner.sees("The drone was verified", "logbook")
            await owner.opens_the_menu("Download the kept recordings")
            await owner.sees("The link works for ten minutes", "recordings")
            async with page.expect_download() as download:
                await owner.dialog.get_by_role("link", name="Download").click()
            archive = zipfile.ZipFile(
                io.BytesIO((await (await download.value).path()).read_bytes())
            )
            assert any(name.endswith("/verifier.wav") for name in archive.namelist())

            await stack.doorbell.stop()
            await owner.expects_a_parcel()
            await page.goto("/config/repairs")
            await owner.clicks("Front door cannot hear a drone")
            await owner.sees("Check the address", "repair")
        finally:
            await page.screenshot(path=SCREENSHOTS / "last.png")
            await browser.close()
