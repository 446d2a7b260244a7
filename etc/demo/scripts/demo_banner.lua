-- The banner of Miller's Field. The team that holds it scores every few seconds.

local banner = {}

function banner.on_spawn(me)
  me:every(3, function()
    if me:field("team") then
      map.add_score(me:field("team"), 1)
    end
  end)
end

function banner.on_use(me, player)
  local team = player:team()
  if team ~= 0 and me:field("team") ~= team then
    me:set_field("team", team)
    map.announce(player:name() .. " takes the banner for team " .. team .. ".")
  end
end

return banner
