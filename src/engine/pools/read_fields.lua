-- Returns those of the named fields of a format's hash that exist, with their values.
local hash, fields = KEYS[1], ARGV

require_version(hash)
local found = {}
for _, field in ipairs(fields) do
  local value = redis.call('HGET', hash, field)
  if value then
    table.insert(found, field)
    table.insert(found, value)
  end
end
return found
