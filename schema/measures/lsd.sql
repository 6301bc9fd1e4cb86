-- Logarithmic standard deviation; infinite if an estimate is not positive.
--
-- label: LSD
-- vector: bre
-- digits: 3
-- used_in: borda
case
    when min(predicted) <= 0 then 'inf'::double
    -- The sum of (residual + variance / 2)^2 over n - 1, expanded so that one pass is enough.
    else sqrt(
        variance_of(log_residual(actual, predicted))
        + pow(
            favg(log_residual(actual, predicted))
            + variance_of(log_residual(actual, predicted)) / 2,
            2
        ) * count(*) / nullif(count(*) - 1, 0)
    )
end
