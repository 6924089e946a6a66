"""Forecast the weather, and infer a day that lies between two known ones."""

import chainwalk as cw

weather = cw.models.weather()
print(f"Rain two days after a grey one: {cw.propagate(weather, 'grey', 2)['rain']:.4f}")
bridge = cw.conditional(weather, 1, {0: "rain", 2: "rain"})
print(f"Drizzle between two rainy days: {bridge['drizzle']:.4f}")
print(f"Days from grey until rain: {cw.hitting_time(weather, 'rain')['grey']:.4f}")

cw.plot.save(cw.plot.diagram(weather, cw.stationary(weather)), "weather.png")
cw.plot.save(cw.plot.history(weather, "grey", 10), "forecast.png")
