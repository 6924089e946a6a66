"""Learn a chain from a generated diary of the weather, and an AR(1) from a generated series."""

import chainwalk as cw

diary = cw.walk(cw.models.weather(), 2_000, rng=1).labels()[0]
fitted = cw.fit(diary)
print(fitted)
chance, low, high = fitted.transition("rain", "drizzle")
print(f"Drizzle after rain, truly 0.6: {chance:.3f} ({low:.3f} to {high:.3f})")
print(cw.order_test(diary, order=0), cw.order_test(diary, order=1), sep="\n")

series = cw.AR1(intercept=2, slope=0.8, sigma=1).simulate(500, rng=1)
model = cw.fit_ar1(series)
print(f"Slope, truly 0.8: {model.slope:.3f} ± {model.stderr['slope']:.3f}")
print(f"Mean, truly 10: {model.mean:.2f} ± {model.stderr['mean']:.2f}")
print("The next values:", model.forecast(3).mean.round(2))
