def test_the_demo_shows_a_job_made_run_repaired_and_searched_without_touching_the_users_home(installation):
    demo = installation.cli("demo")
    assert demo.returncode == 0, demo.stderr
    after_trial = demo.stdout.partition("\n2. ")[2]
    assert "Council approves" not in after_trial
    assert after_trial.partition("\n5. ")[0].count("The lighthouse reopens") == 1
    assert "+++ version 2" in after_trial
    assert "Ferry fares fall" in after_trial.partition("\n5. ")[2]
    assert "Tokens spent: 0." in after_trial
    assert not installation.path.exists()
