-- Reads a job's description. A service's user may have HGET and no other way to read a hash.
local values = {}
for i, field in ipairs(ARGV) do
  values[i] = redis.call('HGET', KEYS[1], field) or ''
end
return values
