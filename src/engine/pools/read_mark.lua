-- Returns the archive's id, a ledger's mark, and whether its codes are issued on demand.
-- Without the second key, the caller looks at that itself.
local hash, issued_on_demand = KEYS[1], KEYS[2]
local mark_field = ARGV[1]

require_version(hash)
local archive_id, mark = redis.call('HGET', hash, ARCHIVE_ID), redis.call('HGET', hash, mark_field)
return {archive_id, mark, issued_on_demand and redis.call('EXISTS', issued_on_demand) or 0}
