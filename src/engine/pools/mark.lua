-- Moves a ledger's mark from the one that the caller has verified to a later one.
-- KEYS: the format's hash, the ledger's on-demand set.
-- ARGV: archive id, field, old mark; then, to move it, the new mark, the trail's field and the trail.
-- Returns the archive id and the mark as they now are, and whether the set exists.
require_version(KEYS[1])
local archive, mark = unpack(redis.call('HMGET', KEYS[1], 'archive', ARGV[2]))
local on_demand = redis.call('EXISTS', KEYS[2])
if ARGV[4] and on_demand == 0 and (archive or ARGV[1]) == ARGV[1] and (mark or '') == ARGV[3] then
  redis.call('HSET', KEYS[1], 'v', 1, 'archive', ARGV[1], ARGV[2], ARGV[4], ARGV[5], ARGV[6])
  archive, mark = ARGV[1], ARGV[4]
end
return {archive, mark, on_demand}
