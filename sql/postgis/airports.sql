CREATE OR REPLACE FUNCTION scenery.airports_within(lon double precision, lat double precision, radius_km double precision)
RETURNS TABLE (ident text, name text, source text, distance_km double precision, bearing_deg double precision,
    geom geometry)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT airport.ident, airport.name, source.name,
        ST_Distance(here, there) / 1000, degrees(ST_Azimuth(here, there)), there::geometry
    FROM scenery.airport
    JOIN scenery.source ON source.id = airport.source_id,
    LATERAL (
        SELECT ST_Point($1, $2)::geography AS here, ST_Point(airport.lon, airport.lat)::geography AS there
    ) AS places
    -- A band of latitude uses the index, and needs no special case at the antimeridian or a pole.
    WHERE airport.geom && ST_MakeEnvelope(-180, $2 - $3 / 110, 180, $2 + $3 / 110, 4326)
        AND ST_DWithin(here, there, $3 * 1000)
        -- DAFIF's change files hold such records, which are not airports.
        AND airport.name NOT IN ('(changes)', '(deleted)')
    ORDER BY 4, 1, 3
$$;

COMMENT ON FUNCTION scenery.airports_within IS
    'Airports within a radius on the WGS 84 ellipsoid, nearest first: a row for each source that holds one.';
