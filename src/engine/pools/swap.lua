-- Sets fields of a format's hash, all or none, if each still has the value that the caller saw.
-- The arguments come in threes: a field, the value expected and the new one. '' is no value.
local hash = KEYS[1]

require_version(hash)
local is_as_expected, is_done = true, true
for i = 1, #ARGV, 3 do
  local value = redis.call('HGET', hash, ARGV[i]) or ''
  is_as_expected = is_as_expected and value == ARGV[i + 1]
  is_done = is_done and value == ARGV[i + 2]
end
if not is_as_expected then
  -- If all is as it should become, this is the same call again, after a lost reply.
  return is_done
end
-- A Redis at maxmemory refuses HSET, but lets a script go on once it has written anything.
redis.call('HDEL', hash, VERSION_FIELD)
redis.call('HSET', hash, VERSION_FIELD, VERSION)
for i = 1, #ARGV, 3 do
  local field, new = ARGV[i], ARGV[i + 2]
  if new == '' then
    redis.call('HDEL', hash, field)
  else
    redis.call('HSET', hash, field, new)
  end
end
return true
