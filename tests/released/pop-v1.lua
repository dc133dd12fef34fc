-- The guarded pop: LPOP, unless Redis may have gone back in time since the list was loaded.
-- KEYS: the list, its state. ARGV: optionally, how many codes.
local info = redis.pcall('INFO', 'replication')
local replid = type(info) == 'string' and string.match(info, 'master_replid:(%x+)')
if not replid then
  return redis.error_reply('STALE no replication id is visible: allow INFO, or use a plain LPOP')
end
if string.find(info, 'role:slave', 1, true) then
  return redis.error_reply('READONLY this server is a replica')
end
local loaded = redis.call('HGET', KEYS[2], 'replid')
if loaded == replid then
  return redis.call('LPOP', KEYS[1], unpack(ARGV))
end
if not loaded and redis.call('EXISTS', KEYS[1]) == 0 then
  return false
end
return redis.error_reply('STALE Redis may have rolled back: the next refill replaces this pool')
