-- One row per dataset and contestant: a percentile interval for its standardised accuracy, from
-- 2,000 seeded resamples of the projects.
--
-- low: The interval's lower end.
-- high: Its upper end.
-- confidence: Its level, 1 - alpha.
select
    experiment,
    dataset,
    method,
    sa,
    sa_low as low,
    sa_high as high,
    1 - alpha as confidence,
    optimistic,
from stored_profiles
inner join measures using (experiment, dataset, method)
inner join experiments using (experiment)
