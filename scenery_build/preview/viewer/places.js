// Airports and faults: their markers over the view, and the list that goes to them.
const EVERYTHING = "all";
const HORIZON_FROM_M = 200_000;

class Places {
  constructor(places, camera, { list, layer, onGo }) {
    Object.assign(this, { places, camera, list, onGo, chosen: null });
    places.forEach((place, row) => {
      place.position = this.onGround(place.at);
      place.up = camera.earth.axesAt(place.position)[1];
      place.option = new Option(place.name, row);
      // The list reaches every place, so the Tab key need not stop at each marker.
      place.marker = Object.assign(document.createElement("button"), { className: place.group, tabIndex: -1 });
      place.marker.title = place.name;
      place.marker.onclick = () => this.goTo(place);
      layer.prepend(place.marker);
    });
    const order = new Intl.Collator("en", { numeric: true });
    for (const label of new Set(places.map(({ group }) => group).sort())) {
      const members = places.filter(({ group }) => group === label).sort((a, b) => order.compare(a.name, b.name));
      const heading = Object.assign(document.createElement("optgroup"), { label });
      heading.append(...members.map(({ option }) => option));
      list.append(heading);
    }
    list.onchange = () => this.goTo(places[list.value]);
  }

  onGround([lon, lat]) {
    return this.camera.model.surfaceAt(this.camera.earth.position(lon, lat, 0)).position;
  }

  // Without a place, shows everything.
  goTo(place) {
    this.chosen = place;
    this.list.value = place?.option.value ?? EVERYTHING;
    if (place) this.camera.frame(place.extent.flatMap((circle) => this.squareAround(circle)));
    else this.camera.showAll(this.places.map(({ position }) => position));
    this.onGo();
  }

  squareAround([lon, lat, radiusM]) {
    const middle = this.onGround([lon, lat]);
    const compass = this.camera.earth.axesAt(middle);
    return [-radiusM, radiusM].flatMap((x) => [-radiusM, radiusM].map((z) => combine(compass, [x, 0, z], middle)));
  }

  // Once the camera has moved on, the same place can be chosen again.
  leave() {
    this.list.selectedIndex = 0;
  }

  // A marker that would cover an earlier one is hidden.
  placeMarkers() {
    const taken = [];
    for (const place of new Set([this.chosen, ...this.places].filter(Boolean))) {
      const { marker, position, up } = place;
      const [pixel, toEye] = [this.camera.pixelOf(position), subtract(this.camera.eye, position)];
      const text = place === this.chosen ? place.name : place.tag;
      const halfPx = Math.min(8 + 4 * text.length, 130);
      const covers = ([x, y, otherPx]) => Math.abs(x - pixel[0]) < halfPx + otherPx && Math.abs(y - pixel[1]) < 22;
      marker.hidden = !pixel || (size(toEye) > HORIZON_FROM_M && dot(toEye, up) < 0) || taken.some(covers);
      if (marker.hidden) continue;
      taken.push([...pixel, halfPx]);
      marker.textContent = text;
      marker.ariaCurrent = place === this.chosen;
      [marker.style.left, marker.style.top] = pixel.map((value) => `${value}px`);
    }
  }
}
