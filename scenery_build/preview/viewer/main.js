// Loads the model, and joins the page's controls to the renderer and the camera.
const byId = (id) => document.getElementById(id);

function showLegend(lines) {
  const rows = lines.map(([label, colour]) => {
    const [row, swatch] = [document.createElement("div"), document.createElement("i")];
    swatch.style.background = colour;
    row.append(swatch, label);
    return row;
  });
  byId("legend").replaceChildren(...rows);
}

function heightLegend(model) {
  const [lowestM, highestM] = Renderer.rangeM(model);
  const stepM = (highestM - lowestM) / (HEIGHT_COLOURS.length - 1);
  return HEIGHT_COLOURS.map((code, row) => [`${Math.round(lowestM + row * stepM)} m`, code]).reverse();
}

// In words, followed by FlightGear's name for the material if that says more.
function describe({ part: { label, material }, heightM }, { lon, lat }) {
  const degrees = (value, hemispheres) => `${Math.abs(value).toFixed(5)}°${hemispheres[Number(value >= 0)]}`;
  const height = (Math.round(heightM * 10) / 10 + 0).toFixed(1);
  const letters = (text) => text.replaceAll(" ", "").toLowerCase();
  const name = letters(label) === letters(material) ? label : `${label} (${material})`;
  return `${name} · ${height} m · ${degrees(lat, "SN")} ${degrees(lon, "WE")}`;
}

// At most once a frame.
function throttled(action) {
  let request = 0;
  return () => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(action);
  };
}

async function main() {
  const facts = JSON.parse(byId("facts").textContent);
  const canvas = document.querySelector("canvas");
  const gl = canvas.getContext("webgl2");
  if (!gl) throw new Error("it needs a browser with WebGL 2");
  const earth = new Earth(facts);
  const model = await Model.load(byId("model").textContent, facts, earth);
  const camera = new Camera(model, canvas);
  let [renderer, view, pointer] = [new Renderer(gl, model), "material", null];

  const showReadout = () => {
    const found = camera.pick(pointer ?? camera.halfSizePx);
    const where = pointer ? "" : "Centre: ";
    byId("status").textContent = found ? where + describe(found, earth.place(found.position)) : "";
    byId("eye").textContent = `Eye at ${Math.round(earth.heightM(camera.eye)).toLocaleString("en")} m`;
  };
  const redraw = throttled(() => {
    const [width, height] = camera.halfSizePx.map((halfPx) => Math.round(2 * halfPx * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (!gl.isContextLost()) renderer.draw(camera, view);
    byId("north").style.rotate = `${camera.heading}rad`;
    places.placeMarkers();
    showReadout();
  });
  const readSoon = throttled(showReadout);
  const pointAt = (pixel) => {
    pointer = pixel;
    readSoon();
  };
  const onGo = () => {
    pointer = null;
    redraw();
  };
  const places = new Places(facts.places, camera, { list: byId("places"), layer: byId("markers"), onGo });
  const moved = () => {
    places.leave();
    redraw();
  };

  const buttons = document.querySelectorAll("nav button");
  for (const button of buttons) {
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      view = button.id;
      showLegend(view === "height" ? heightLegend(model) : facts.legend);
      redraw();
    };
  }
  byId("north").onclick = () => {
    camera.aim({ heading: 0 });
    redraw();
  };
  canvas.addEventListener("webglcontextlost", (event) => {
    event.preventDefault(); // asks the browser to give it back
    byId("notice").textContent = "The browser took the graphics card away. If the picture stays away, reload the page.";
  });
  canvas.addEventListener("webglcontextrestored", () => {
    renderer = new Renderer(gl, model);
    byId("notice").textContent = "";
    redraw();
  });

  document.querySelector("details").open = getComputedStyle(document.body).display === "grid";
  byId(view).click();
  places.goTo();
  followInput(canvas, camera, { moved, pointAt, showAll: () => places.goTo() });
  new ResizeObserver(redraw).observe(canvas);
  byId("notice").textContent = "";
  return { camera, earth };
}

const viewer = main();
viewer.catch((error) => (byId("notice").textContent = `The viewer could not start: ${error.message}.`));
