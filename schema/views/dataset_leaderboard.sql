-- One row per dataset and contestant: win_tie_loss summed over the measures.
--
-- position: 1 is best: fewest losses, then most wins; methods equal in both share a position.
select
    experiment,
    dataset,
    method,
    sum(wins)::bigint as wins,
    sum(ties)::bigint as ties,
    sum(losses)::bigint as losses,
    rank() over (partition by experiment, dataset order by sum(losses), sum(wins) desc)
        as position,
    sum(wins - losses)::bigint as wins_minus_losses,
    optimistic,
from win_tie_loss
group by experiment, dataset, method, optimistic
