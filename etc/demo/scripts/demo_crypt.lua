-- The Sunken Crypt as a whole.

local crypt = {}

function crypt.on_player_enter(player)
  player:tell(map.get("warden_slain") and "The crypt is quiet now." or "Something stirs in the dark.")
end

-- A client asks with the custom message "progress".
function crypt.on_message(player, name)
  if name == "progress" then
    player:send("progress", {
      warden_slain = map.get("warden_slain") or false,
      wardens_slain = player:get("wardens_slain") or 0,
    })
  end
end

return crypt
