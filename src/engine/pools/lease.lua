-- Acts on a lease, if it is still the caller's. Returns whether it was. It never creates the state.
local state = KEYS[1]
local lease, action, lease_ms = ARGV[1], ARGV[2], ARGV[3]
-- For the action 'cap'. Without them, the cap is lifted.
local cap, cap_end = ARGV[4], ARGV[5]

if redis.call('HGET', state, LEASE) ~= lease then
  return false
elseif action == 'release' then
  redis.call('HDEL', state, LEASE)
  return true
end
-- A Redis at maxmemory refuses this, which stops the refill before it draws.
redis.call('HSET', state, LEASE_END_MS, int(now_ms() + lease_ms))
if action == 'cap' and cap then
  redis.call('HSET', state, CAP, cap, CAP_END, cap_end)
elseif action == 'cap' then
  redis.call('HDEL', state, CAP, CAP_END)
end
return true
