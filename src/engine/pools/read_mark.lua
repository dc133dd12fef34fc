-- Returns the archive's id, a ledger's mark, and whether its codes are issued on demand.
local hash, issued_on_demand = KEYS[1], KEYS[2]
local mark_field = ARGV[1]

require_version(hash)
local archive_id, mark = unpack(redis.call('HMGET', hash, ARCHIVE_ID, mark_field))
return {archive_id, mark, redis.call('EXISTS', issued_on_demand)}
