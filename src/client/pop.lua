-- The guarded pop: LPOP, unless Redis may have gone back in time since the list was loaded.
-- KEYS: the list, its state. ARGV: optionally, how many codes; and then optionally 'watched', to
-- rely on a watcher where Redis shows no replication id.
local list, state = KEYS[1], KEYS[2]
local function pop()
  if ARGV[1] then
    return redis.call('LPOP', list, ARGV[1])
  end
  return redis.call('LPOP', list)
end
local info = redis.pcall('INFO', 'replication')
local replid = type(info) == 'string' and string.match(info, 'master_replid:(%x+)')
if replid and string.find(info, 'role:slave', 1, true) then
  return redis.error_reply('READONLY this server is a replica')
end
local identity = redis.call('HGET', state, 'identity')
if replid and identity == replid then
  return pop()
end
local current = replid
if not replid or not string.find(replid, '[^0]') then
  if ARGV[2] ~= 'watched' then
    return redis.error_reply('STALE no replication id is visible: allow INFO, or accept watched')
  end
  -- Only a pool that was opened with no id in sight is left to the watcher.
  identity = identity or redis.call('HGET', state, 'replid')
  current = string.match(identity or '', '^none.*') or 'none'
elseif identity then
  -- A Cluster node can restart and keep its replication id, so there the run id counts too.
  current = replid .. ':' .. (string.match(redis.call('INFO', 'server'), 'run_id:(%x+)') or '')
else
  -- An earlier release opened the pool, or none did.
  identity = redis.call('HGET', state, 'replid')
end
if identity == current then
  return pop()
end
if not identity and redis.call('EXISTS', list) == 0 then
  return false
end
return redis.error_reply('STALE Redis may have rolled back: the next refill replaces this pool')
