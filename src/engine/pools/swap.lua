-- Sets fields of a format's hash, all or none, if each still has the value that the caller saw.
-- The arguments come in threes: a field, the value expected and the new one. '' is no value.
local hash = KEYS[1]

require_version(hash)
for i = 1, #ARGV, 3 do
  local field, expected = ARGV[i], ARGV[i + 1]
  if (redis.call('HGET', hash, field) or '') ~= expected then
    return false
  end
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
