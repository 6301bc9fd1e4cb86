-- One row per measure that an experiment has, built in or custom.
--
-- label: The measure's name in print.
-- better: Which values are better, lower or higher.
-- vector: The column of project_errors that its pairwise tests use.
-- digits: Decimal places worth printing; null where that depends on the unit of effort.
-- in_contests: It counts in comparisons and the leaderboard, as the study's key measures says.
-- in_borda: It counts in the Borda count.
-- ranked_as_mae: It restates MAE, and so takes MAE's ranks.
-- custom: The study defined it.
-- description: What it means, or a custom measure's SQL.
-- position: Its place in tables.
with built_in (
    measure, label, better, vector, digits, in_contests, in_borda, ranked_as_mae, description, place
) as (
    values {definitions}
)

select
    experiment,
    measure,
    label,
    better,
    vector,
    digits,
    coalesce(list_contains(experiments.measures, measure), in_contests) as in_contests,
    in_borda,
    ranked_as_mae,
    false as custom,
    built_in.description,
    place::bigint as position,
    optimistic,
from experiment_flags()
inner join experiments using (experiment)
cross join built_in
union all
select
    experiment,
    measure,
    measure as label,
    better,
    vector,
    null as digits,
    is_among(measure, experiments.measures) as in_contests,
    false as in_borda,
    false as ranked_as_mae,
    true as custom,
    expression as description,
    {count} + row_number() over (partition by experiment order by measure) as position,
    optimistic,
from experiment_flags()
inner join experiments using (experiment)
inner join custom_measures using (experiment)
