-- Reads a pool without its log of batches and removals, which can be long.
local fields = {}
for _, field in ipairs({
  ZONE, ZONE_END, PUSHED, REMOVED, LAST_LENGTH, LAST_REFILL_MS, CAP, CAP_END, SET_ASIDE,
}) do
  local value = get(field)
  if value then
    table.insert(fields, field)
    table.insert(fields, value)
  end
end
return snapshot(fields)
