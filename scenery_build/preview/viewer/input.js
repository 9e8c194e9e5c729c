// Moves the camera by mouse, touch and keyboard.
const KEY_STEP_PX = 40;
const KEY_ZOOM = 0.7;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

// `moved` is called after the camera has moved, and `pointAt` with the pointer's pixel, or null once it has none.
function followInput(canvas, camera, { moved, pointAt, showAll }) {
  const pressed = new Map();
  const pixelOf = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const apartPx = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY) + 1;

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    pointAt(pixelOf(event));
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  // A finger leaves as it lifts, and what it touched should stay readable.
  canvas.onpointerleave = (event) => event.pointerType === "touch" || pointAt(null);
  canvas.onpointermove = (event) => {
    const [before, now] = [pressed.get(event.pointerId), pixelOf(event)];
    pointAt(now);
    if (!before) return;
    pressed.set(event.pointerId, now);
    const [right, down] = [now[0] - before[0], now[1] - before[1]];
    const otherFinger = [...pressed.values()].find((pixel) => pixel !== now);
    if (otherFinger) {
      const middle = now.map((value, axis) => (value + otherFinger[axis]) / 2);
      camera.pan(right / 2, down / 2);
      camera.zoom(apartPx(before, otherFinger) / apartPx(now, otherFinger), camera.pick(middle)?.position);
    } else if (event.shiftKey || event.buttons > 1) camera.pan(right, down);
    else camera.turn(right, down);
    moved();
  };
  // On the parent, so that it works over a marker too.
  canvas.parentElement.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 40;
    camera.zoom(Math.exp(pixels / 500), camera.pick(pixelOf(event))?.position);
    moved();
  };
  canvas.ondblclick = (event) => {
    const target = camera.pick(pixelOf(event))?.position ?? camera.target;
    camera.aim({ target, distanceM: Math.max(MIN_DISTANCE_M, size(subtract(target, camera.eye)) / 2) });
    moved();
  };
  canvas.oncontextmenu = (event) => event.preventDefault();

  document.onkeydown = (event) => {
    // The list of places, a panel that scrolls and the browser's shortcuts keep their keys.
    if (event.target.closest("select, details, footer") || event.ctrlKey || event.metaKey || event.altKey) return;
    const [right, down] = (ARROWS[event.key] ?? [0, 0]).map((sign) => sign * KEY_STEP_PX);
    if (right || down) event.shiftKey ? camera.turn(right, down) : camera.pan(right, down);
    else if (["+", "=", "PageUp"].includes(event.key)) camera.zoom(KEY_ZOOM);
    else if (["-", "_", "PageDown"].includes(event.key)) camera.zoom(1 / KEY_ZOOM);
    else if (event.key === "Home") showAll();
    else return;
    event.preventDefault();
    pointAt(null);
    moved();
  };
}
