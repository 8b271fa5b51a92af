"""What the methods share: spline bases, resampling, seeding and the result's display."""
