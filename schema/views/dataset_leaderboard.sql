-- One row per dataset and contestant: win_tie_loss summed over the measures.
--
-- position: 1 is best: fewest losses, then most wins, then the name.
-- wins_minus_losses: Wins less losses.
with totals as (
    select
        experiment,
        dataset,
        method,
        sum(wins)::bigint as wins,
        sum(ties)::bigint as ties,
        sum(losses)::bigint as losses,
        optimistic,
    from win_tie_loss
    group by experiment, dataset, method, optimistic
)

select
    experiment,
    dataset,
    method,
    wins,
    ties,
    losses,
    row_number() over (partition by experiment, dataset order by losses, wins desc, method)
        as position,
    wins - losses as wins_minus_losses,
    optimistic,
from totals
