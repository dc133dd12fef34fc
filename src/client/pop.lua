-- The guarded pop: LPOP, unless Redis may have gone back in time since the list was loaded.
-- KEYS: the list, its state. ARGV: optionally, how many codes.
local list, state = KEYS[1], KEYS[2]
local info = redis.pcall('INFO', 'replication')
local replid = type(info) == 'string' and string.match(info, 'master_replid:(%x+)')
if replid and string.find(info, 'role:slave', 1, true) then
  return redis.error_reply('READONLY this server is a replica')
end
local identity = redis.call('HGET', state, 'identity')
if replid and identity == replid then
  return redis.call('LPOP', list, unpack(ARGV))
end
if not replid or not string.find(replid, '[^0]') then
  return redis.error_reply('STALE no replication id is visible: allow INFO, or use a plain LPOP')
end
local current = replid
if identity then
  -- A Cluster node can restart and keep its replication id, so there the run id counts too.
  current = replid .. ':' .. (string.match(redis.call('INFO', 'server'), 'run_id:(%x+)') or '')
else
  -- An earlier release opened the pool, or none did.
  identity = redis.call('HGET', state, 'replid')
end
if identity == current then
  return redis.call('LPOP', list, unpack(ARGV))
end
if not identity and redis.call('EXISTS', list) == 0 then
  return false
end
return redis.error_reply('STALE Redis may have rolled back: the next refill replaces this pool')
