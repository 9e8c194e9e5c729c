CREATE OR REPLACE FUNCTION scenery.folder_name(west integer, south integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN west < 0 THEN 'w' ELSE 'e' END || lpad(abs(west)::text, 3, '0')
        || CASE WHEN south < 0 THEN 's' ELSE 'n' END || lpad(abs(south)::text, 2, '0')
$$;

COMMENT ON FUNCTION scenery.folder_name IS 'FlightGear''s name for the cell or quad with this south-west corner.';

-- An entry of a footprint is 18 bytes, little-endian: the degree's number in 2, a digest in 8 and an amount in 8.
CREATE OR REPLACE VIEW scenery.coverage AS
WITH unpacked AS MATERIALIZED (
    SELECT topic, degrees || ''::bytea AS entries FROM scenery.footprint  -- joining decompresses it, once
), amounts AS (
    SELECT topic,
        get_byte(entries, start) + 256 * get_byte(entries, start + 1) AS degree,
        (SELECT bit_or(get_byte(entries, start + 10 + i)::bigint << 8 * i) FROM generate_series(0, 7) AS i) AS amount
    FROM unpacked, generate_series(0, length(entries) - 1, 18) AS start
)
SELECT
    scenery.folder_name(degree % 360 - 180, degree / 360 - 90) AS cell,
    scenery.folder_name(degree % 360 / 10 * 10 - 180, degree / 3600 * 10 - 90) AS quad,
    sum(amount * (topic = 'land')::integer)::bigint AS coast_vertices,
    sum(amount * (topic NOT IN ('land', 'dem', 'landcover', 'airport', 'navaid'))::integer)::bigint AS map_vertices,
    sum(amount * (topic = 'dem')::integer)::bigint AS dem_posts,
    sum(amount * (topic = 'landcover')::integer)::bigint AS landcover_pixels,
    sum(amount * (topic = 'airport')::integer)::bigint AS airports,
    sum(amount * (topic = 'navaid')::integer)::bigint AS navaids,
    ST_MakeEnvelope(degree % 360 - 180, degree / 360 - 90, degree % 360 - 179, degree / 360 - 89, 4326)
        ::geometry(Polygon, 4326) AS geom
FROM amounts
GROUP BY degree
HAVING sum(amount) > 0;

COMMENT ON VIEW scenery.coverage IS
    'How much data lies in each whole degree. What spans several degrees is shared among them, rounding up.';
