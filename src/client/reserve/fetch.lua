-- Pops codes for a reserve. Put before it: pop.lua, as the body of guarded_pop(ARGV).
-- KEYS: the list, its state. ARGV: the codes that callers wait for, the most to pop beyond them,
-- and the lowest level of protection to accept.
-- Returns 'live', 'empty' or 'stale'; the pool's stamp; its length when last refilled, and now;
-- and the codes, one a line. It uses LLEN if it may, and otherwise only what the guarded pop does.
local list, state = KEYS[1], KEYS[2]
local needed, spare = tonumber(ARGV[1]), tonumber(ARGV[2])
-- So a pool's last codes go only to callers, whichever service they are in.
local SHARE_OF_POOL = 1 / 50

local refilled_length = math.max(tonumber(redis.call('HGET', state, 'left') or 0) or 0, 0)
-- Redis 7 can tell without logging a denial.
local may_ask = not redis.acl_check_cmd or redis.acl_check_cmd('LLEN', list)
local length = may_ask and tonumber(redis.pcall('LLEN', list)) or refilled_length
spare = math.min(spare, math.floor(length * SHARE_OF_POOL))

local condition, codes = 'live', guarded_pop({needed + spare, ARGV[3]}) or {}
if codes.err then
  if not string.find(codes.err, 'rolled back') then
    return codes
  end
  -- No error, since the stamp matters even now.
  condition, codes = 'stale', {}
elseif #codes == 0 and redis.call('EXISTS', list) == 0 then
  condition = 'empty'
end
local stamp = redis.call('HGET', state, 'stamp') or ''
return {condition, stamp, refilled_length, length, table.concat(codes, '\n')}
