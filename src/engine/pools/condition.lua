-- Put before each script that judges a pool. The names in capitals come from schema.rs.
require_master()
require_version(state)

-- What changes whenever this server may have gone back in time. That is the replication id, but a
-- Cluster node can restart and keep it, and some servers show only zeros. There the run id is added.
local function identity()
  local id = replid()
  if id == NO_REPLID then
    return id
  elseif is_zeros(id) then
    return NO_REPLID .. ':' .. (info('server', 'run_id') or '')
  end
  local run_id = info('cluster', 'cluster_enabled') == '1' and info('server', 'run_id')
  return run_id and id .. ':' .. run_id or id
end

local function server_evictions()
  return info('stats', 'evicted_keys') or '0'
end

local function server_pops()
  return tonumber(string.match(info('commandstats', 'cmdstat_lpop') or '', '%d+') or 0)
end

-- A list that is gone was either drained or evicted. It was evicted if the server has evicted keys
-- since the last refill, and has seen too few pops to drain it.
local function was_evicted()
  return get(EVICTIONS) ~= server_evictions()
    and string.find(info('memory', 'maxmemory_policy') or '', '^allkeys')
    and math.max(server_pops() - (get(POPS) or 0), 0) < tonumber(get(LAST_LENGTH) or 0)
end

-- One of the values of PoolCondition in state.rs.
local function condition()
  local length = redis.call('LLEN', list)
  if not get(REPLID) then
    -- Nothing vouches for a list without a state.
    return length > 0 and 'stale' or 'absent'
  elseif get(CLOSED_AS) then
    return 'closed'
  elseif get(REPLID) ~= replid() then
    return 'stale'
  elseif get(IDENTITY) and get(IDENTITY) ~= identity() then
    return 'stale'
  elseif length == 0 and was_evicted() then
    return 'evicted'
  end
  return 'live'
end

-- Adds what only the server knows to a flat list of the state's fields and values.
local function snapshot(fields)
  for name, value in pairs({
    [CONDITION] = condition(),
    [LENGTH] = int(redis.call('LLEN', list)),
    [NOW_MS] = int(now_ms()),
    [DETECTS_ROLLBACKS] = tostring(detects_rollbacks()),
  }) do
    table.insert(fields, name)
    table.insert(fields, value)
  end
  return fields
end

local function full_state()
  return snapshot(redis.call('HGETALL', state))
end

