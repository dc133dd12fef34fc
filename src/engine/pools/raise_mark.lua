-- Moves a ledger's mark, if it is still the one that the caller has verified ('' for none).
-- Returns what read_mark.lua would return afterwards.
local hash, issued_on_demand = KEYS[1], KEYS[2]
local own_archive_id = ARGV[1]
local mark_field, verified_mark, new_mark = ARGV[2], ARGV[3], ARGV[4]
local trail_field, new_trail = ARGV[5], ARGV[6]

require_version(hash)
local archive_id, mark = redis.call('HGET', hash, ARCHIVE_ID), redis.call('HGET', hash, mark_field)
local on_demand = issued_on_demand and redis.call('EXISTS', issued_on_demand) or 0
local is_same_archive = not archive_id or archive_id == own_archive_id
if on_demand == 1 or not is_same_archive or (mark or '') ~= verified_mark then
  return {archive_id, mark, on_demand}
end
redis.call('HSET', hash, VERSION_FIELD, VERSION, ARCHIVE_ID, own_archive_id,
  mark_field, new_mark, trail_field, new_trail)
return {own_archive_id, new_mark, on_demand}
