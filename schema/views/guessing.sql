-- One row per dataset: how well one does by giving each project the effort of a random project
-- among its training rows. Averaged over the repeats.
--
-- n: How many projects are estimated.
-- mae: The exact mean of a guessing run's MAE.
-- sd: The exact standard deviation of a guessing run's MAE.
-- mae_5pct: The MAE that the luckiest 5% of 10,000 seeded runs stay under.
-- sa_5pct: The standardised accuracy of such a lucky run.
select
    experiment,
    dataset,
    max(len(project_errors)) as n,
    mean_of(stored_guessing.mae) as mae,
    mean_of(stored_guessing.sd) as sd,
    mean_of(stored_guessing.mae_5pct) as mae_5pct,
    mean_of(accuracy(stored_guessing.mae_5pct, stored_guessing.mae)) as sa_5pct,
    optimistic,
from stored_guessing
inner join datasets using (experiment, dataset)
group by experiment, dataset, optimistic
