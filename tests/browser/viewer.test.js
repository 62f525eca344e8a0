// The viewer, used as a person uses it. The tests share one page, and run in order.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { open } from "./open.js";

const { page, errors, close } = await open(process.env.LEASTACTION, ["double-pendulum"], { colorScheme: "dark" });
after(close);
afterEach(() => assert.deepEqual(errors, []));

const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const picture = () => page.locator("#scene").evaluate((canvas) => canvas.toDataURL());

function clockPasses(time) {
  return page.waitForFunction((time) => Number(document.getElementById("clock").textContent.slice(4)) > time, time);
}

/** Waits until the Values tab shows a series within these bounds. */
async function valueWithin(name, low, high) {
  await page.getByRole("tab", { name: "Values" }).click();
  await page.waitForFunction(([name, low, high]) => {
    const row = [...document.querySelectorAll("#values tr")].find((row) => row.cells[0].textContent === name);
    const value = parseFloat(row?.cells[1].textContent);
    return value >= low && value <= high;
  }, [name, low, high]);
}

async function load(model) {
  await page.getByLabel("Model", { exact: true }).selectOption(model);
  await page.waitForFunction((stem) => document.title.startsWith(stem), model.replace("-N", ""));
}

async function type(name, text) {
  const box = page.getByLabel(`${name}, as a number`, { exact: true });
  await box.fill(text);
  await box.blur();
}

/** Where on the page the opaque pixels near a colour lie, once the view has come to rest. */
async function find(color) {
  for (let before; before !== (before = await picture()); ) await page.waitForTimeout(300);
  return page.locator("#scene").evaluate((canvas, color) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const found = [];
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
      if ([...color, 255].every((part, index) => Math.abs(data[4 * pixel + index] - part) < 24)) found.push(pixel);
    }
    const mean = (part) => found.reduce((sum, pixel) => sum + part(pixel), 0) / found.length;
    const { left, top } = canvas.getBoundingClientRect();
    return [left + mean((pixel) => pixel % canvas.width), top + mean((pixel) => Math.floor(pixel / canvas.width))];
  }, color);
}

async function drag([x, y], across, down) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + across, y + down, { steps: 4 });
  await page.mouse.up();
}

test("the model moves", async () => {
  await clockPasses(0.1);
  const before = await picture();
  await clockPasses(0.6);
  assert.notEqual(await picture(), before);
});

test("a slider acts on the run", async () => {
  await page.keyboard.press("Space");
  await page.keyboard.press("r");
  await shows("#clock", "t = 0.00");
  await page.getByRole("slider", { name: "m1" }).fill("3");
  // At rest, with the upper rod at 120°, the energy is (m1 + m2) g / 2 − m2 g.
  await valueWithin("energy", 9.809, 9.811);
  await page.getByRole("button", { name: "Step" }).click();
  await shows("#clock", "t = 0.02");
  await page.getByRole("button", { name: "Copy command" }).click();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^leastaction run double-pendulum --set m1=3 /);
});

test("a bad value is shown as text, and the page carries on", async () => {
  await type("l1", "<b>1</b>");
  await shows("#notice", "<b>1</b>");
  await type("l1", "-1");
  await shows("#notice", "l1 > 0");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await clockPasses(0.2);
});

test("the equations are typeset, and the graph answers a click", async () => {
  await page.getByRole("tab", { name: "Equations" }).click();
  await shows("#equations math", "cos");
  await page.getByRole("tab", { name: "Dependencies" }).click();
  await page.getByRole("button", { name: "p1", exact: true }).click();
  await shows("#dependencies p", "p1 depends on: l1, a");
  await shows("#dependencies p", "What depends on p1: p2");
});

test("a cloud gets a density", async () => {
  await page.getByRole("tab", { name: "Plots" }).click();
  await page.getByRole("checkbox", { name: "cloud" }).check();
  await page.locator(".chart", { hasText: "Density" }).locator("canvas").waitFor();
});

test("a posed cue ball is struck, and hits the red", async () => {
  await load("billiards");
  await type("speed", "0");
  await shows("#status", "stopped");
  await valueWithin("x[1]", 10, 10);
  const white = [255, 255, 240];
  await drag(await find(white), 80, 0);
  await valueWithin("x[0]", -15, -5);

  const [cue, red] = [await find(white), await find([220, 20, 60])];
  await page.getByRole("button", { name: "Strike" }).click();
  await drag(cue, cue[0] - red[0], cue[1] - red[1]);
  await valueWithin("x[1]", 15, 40);
});

test("a solid is shaded, and is turned under the pointer", async () => {
  await load("tumbler");
  await type("spin", "0");
  await type("wobble", "0");
  await valueWithin("R.w", 1, 1);
  // The top of the orange brick faces the light, and its end does not.
  const [top, end] = [await find([245, 162, 61]), await find([176, 117, 44])];
  assert.ok(top[1] < end[1], `${top} and ${end}`);
  await page.getByRole("button", { name: "Turn" }).click();
  await drag(top, 100, 0);
  // A turn of one radian has w = cos ½.
  await valueWithin("R.w", 0.875, 0.88);
  await page.getByRole("button", { name: "Pose" }).click();
});

test("a chain takes any number of masses", async () => {
  await load("chain-N");
  await page.getByLabel("N", { exact: true }).fill("50");
  await page.getByLabel("N", { exact: true }).blur();
  await valueWithin("theta[0]", -1, 1.5);
  await valueWithin("theta[49]", -10, 10);
});

test("a narrow window needs no sideways scrolling, in either theme", async () => {
  await page.setViewportSize({ width: 380, height: 700 });
  await page.getByRole("tab", { name: "Plots" }).click();
  await page.keyboard.press("t");
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
  await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
});
